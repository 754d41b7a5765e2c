from vault.model.neighbourhood import DrawnNode
from widgets.graph.names import short_names, told_apart


def test_a_symbol_is_shown_with_as_much_of_its_file_as_tells_it_apart():
    names = ["code:a/x/util.py::run", "code:b/x/util.py::run", "code:util.py", "code:a/db.py::Pool.get"]
    spots = [DrawnNode(id=name, text=name, type="entity") for name in [*names, "payments"]]

    assert list(short_names(spots).values()) == [
        ("run", "a/x/util.py"),
        ("run", "b/x/util.py"),
        ("util.py", ""),
        ("Pool.get", "db.py"),
    ]


def test_texts_that_would_be_cut_alike_lose_their_common_start():
    texts = [
        "payments-service-eu-west",
        "payments-service-us-east",
        "aaaaaaaaaaaaaab",
        "aaaaaaaaaaaaaac",
        "db",
    ]
    boxes = {str(number): text for number, text in enumerate([*texts, "db"])}

    lines = told_apart(boxes, dict.fromkeys(boxes, (10, 1)))
    assert [line for (line,) in lines.values()] == ["…eu-west", "…us-east", "…b", "…c", "db", "db"]
