from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from vault.model.neighbourhood import Branch, Bundle, DrawnNode, Hub, Neighbourhood, Side
from vault.operations.communities import Community, CommunityLink
from widgets.graph.colouring import Colouring
from widgets.graph.community_layout import capacity, lay_out_communities
from widgets.graph.neighbourhood_layout import items_of, lay_out

SIZES = st.sampled_from([(78, 16), (118, 32)])
PIECES = ["a", "src/pay.ts", " ", "支払い", "🔑", "❤️", "\u0301", "\n", "\x1b[2J", "\u202e", "[b]", "x" * 30]
RANDOMS = st.randoms(use_true_random=True)


def text(random):
    return "".join(random.choices(PIECES, k=random.randint(1, 8))) + "z"


def spot(random):
    return DrawnNode(id=random.choice("abcdef"), text=text(random), type="fact", sealed=random.random() < 0.3)


def side(random, depth):
    branches = [
        Branch(
            type=text(random),
            node=spot(random),
            ended=random.random() < 0.3,
            repeated=random.random() < 0.3,
            beyond=side(random, depth - 1) if depth > 1 else None,
        )
        for _ in range(random.randint(0, 4))
    ]
    hub = Hub(bundle=Bundle(node="a", outgoing=True), count=random.randint(0, 5000))
    return Side(branches=branches, hubs=[hub] * random.randint(0, 1))


def assert_nothing_overlaps(canvas):
    cells = Counter((mark.x + x, mark.y) for mark in canvas.marks() for x in range(cell_len(mark.text)))
    assert [cell for cell, uses in cells.items() if uses > 1] == []
    assert all(cell in cells for box in canvas.boxes.values() for cell in box.cells())


@settings(max_examples=40, deadline=None, derandomize=True)
@given(RANDOMS, st.integers(1, 3), SIZES)
def test_no_label_box_or_edge_of_a_neighbourhood_overlaps_another(random, depth, size):
    around = Neighbourhood(centre=spot(random), inbound=side(random, depth), outbound=side(random, depth))
    items = items_of(around)
    canvas = lay_out(items, Colouring(), *size)
    assert_nothing_overlaps(canvas)
    assert set(canvas.boxes) == set(items)
    assert len([label for label in canvas.labels if label.text != "▶"]) == len(items) - 1
    if depth == 1:
        assert canvas.bounds()[2] <= size[0]


@settings(max_examples=8, deadline=None, derandomize=True)
@given(RANDOMS, SIZES)
def test_the_map_fits_and_its_links_go_around_the_boxes(random, size):
    ids = [str(number) for number in range(random.randint(1, capacity(*size)))]
    communities = [
        Community(
            id=each,
            name=text(random),
            store=text(random),
            summary="",
            space="",
            size=random.randint(2, 99_999),
            members=[],
            links=[CommunityLink(to=random.choice(ids), weight=random.random()) for _ in range(2)],
        )
        for each in ids
    ]
    canvas = lay_out_communities(communities, 0, *size)
    assert_nothing_overlaps(canvas)
    assert canvas.bounds()[2] <= size[0] and canvas.bounds()[3] <= size[1]
    assert bool(canvas.wires) == any(link.to != each.id for each in communities for link in each.links)
