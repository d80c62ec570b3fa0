"""What must be true of every game of Snake.

Read the tests in this order. Each file catches a kind of bug that those before it cannot.

    test_invariants.py   no random game reaches a broken state
    test_advance.py      one move is the right move, from any state at all
    test_timing.py       the snake keeps its pace, where random play never gets to
    test_controls.py     turns, pauses and restarts do something, and not only nothing wrong
    test_apples.py       so does placing an apple
    test_weak.py         true, plausible, and of little use
"""
