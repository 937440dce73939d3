"""A whole player: it takes a card that makes a set, sheds the most deadwood, and knocks at once."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        reply = {"protocol": 1}
    elif message["type"] == "ask_take":
        reply = {"take": sum(card[0] == message["top"][0] for card in message["hand"]) >= 2}
    elif message["type"] == "ask_discard":
        card = message["best_discards"][0]
        reply = {"discard": card, "knock": card in message["knock_discards"]}
    else:
        continue  # an event, which needs no reply
    print(json.dumps(reply), flush=True)
