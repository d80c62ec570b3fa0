import sys

from .server import Server

Server(sys.argv.pop()).serve()
