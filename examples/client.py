"""Ask the taquin daemon for hints: python3 client.py SOCKET BOARD..."""

import json
import socket
import sys


def main(path: str, boards: list[str]) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        with connection.makefile("rw", encoding="utf-8") as stream:
            for board in boards:
                request = {"op": "hint", "board": board}
                print(json.dumps(request), file=stream, flush=True)
                answer = json.loads(stream.readline())
                if answer["status"] == "solved":
                    print(answer["length"], "to go; try", " or ".join(answer["best"]))
                else:
                    print(answer["message"])


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
