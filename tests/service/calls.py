import json

PAGES = {"skillset.md": "---\nstart: draft\n---", "draft.md": "---\nnext: edit\n---\nDraft it.", "edit.md": "Edit it."}


def post(client, path, /, **body):
    """Escaped to ASCII, as it has to be for half a character."""
    return client.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})


def ok(client, path, /, **body):
    answer = post(client, path, **body)
    assert answer.status_code == 200, answer.text
    return answer.json()


def get(client, path, /, **parameters):
    answer = client.get(path, params=parameters)
    assert answer.status_code == 200, answer.text
    return answer.json()


def error(answer):
    return answer.status_code, answer.json()["error"]
