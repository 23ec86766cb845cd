"""A model's answer as the stream of events that each maker's API sends.

An answer is text, one tool call as (name, arguments), or both. `serial` makes its ids unique.
"""

import json


def anthropic_messages(serial, text, call):
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})] if text else []
    if call:
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": call[0], "input": {}}
        blocks.append((block, {"type": "input_json_delta", "partial_json": json.dumps(call[1])}))
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "scripted"}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    events = [{"type": "message_start", "message": message | {"content": [], "usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    events.append({"type": "message_delta", "delta": ending, "usage": usage})
    return [*events, {"type": "message_stop"}]


def openai_responses(serial, text, call):
    message = {"type": "message", "id": f"msg_{serial}", "role": "assistant"}
    items = [message | {"content": [{"type": "output_text", "text": text}]}] if text else []
    if call:
        item = {"type": "custom_tool_call", "id": f"ctc_{serial}", "call_id": f"call_{serial}"}
        items.append(item | {"name": call[0], "input": call[1]})
    response = {"id": f"resp_{serial}"}
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": response},
    ]


def gemini_content(serial, text, call):
    parts = [{"text": text}] if text else []
    parts += [{"functionCall": {"name": call[0], "args": call[1]}}] if call else []
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return [{"candidates": [candidate]}]


# By the end of the path that a client posts to.
FORMATS = {
    "/messages": anthropic_messages,
    "/responses": openai_responses,
    ":streamGenerateContent": gemini_content,
}


def as_stream(events):
    def one(event):
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n"

    return "".join(map(one, events))
