"""The code that runs inside the processes that run users' tests. It never loads libcst."""
