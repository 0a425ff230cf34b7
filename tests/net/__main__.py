import pathlib
import sys

if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path[0] = str(pathlib.Path(__file__).resolve().parents[1])
    from net.commands import main

    sys.exit(main())
