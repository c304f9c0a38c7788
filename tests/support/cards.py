"""The bot's questions in a thread, and a person's answer to one."""


def buttons(message):
    """Their action ids."""
    rows = (block["elements"] for block in message.blocks if block["type"] == "actions")
    return [button["action_id"] for row in rows for button in row]


def cards(bobbin, root):
    """The bot's messages in the thread that have buttons."""
    return list(filter(buttons, bobbin.slack.replies(root)))


async def open_card(bobbin, root):
    """Waits until the thread has a card. A second one is a failure."""
    (card,) = await bobbin.slack.until(lambda: cards(bobbin, root), 60)
    return card


async def press(bobbin, root, button):
    card = await open_card(bobbin, root)
    bobbin.slack.click(card, bobbin.alice, f"bobbin:{button}")
    await bobbin.thread_where(root, lambda thread: not thread.open_approvals)
    await bobbin.slack.until(lambda: card not in cards(bobbin, root))
