"""The shop's source code: a small repository in which one file has been renamed."""

import shutil
import subprocess
from pathlib import Path

from vault.formats.code.graph import CodeGraph
from vault.operations.ingest import CodeFile

HOOKS, OLD_LABELS = "src/checkout/hooks.py", "src/shipping/labels.py"
_LABELS = "src/shipping/carrier.py"
_FILES = {
    HOOKS: """from cart.totals import Cart
from orders.query import Orders

def handle_payment(event, orders: Orders, cart: Cart):
    if record_event(event):
        orders.mark_paid(event.order, cart.total())

def record_event(event): ...
""",
    "src/api/routes.py": """from auth.session import current_user
from checkout.hooks import handle_payment
from orders.query import Orders

def payment_webhook(request):
    handle_payment(request.event, Orders(), request.cart)

def list_orders(request, orders: Orders):
    return orders.search(current_user(request))
""",
    "src/cart/totals.py": """from billing.vat import vat_of

class Cart:
    def total(self):
        return self.discounted() + vat_of(self)

    def discounted(self): ...
""",
    "src/orders/query.py": """class Orders:
    def search(self, user): ...
    def mark_paid(self, order, cents): ...
    def mark_shipped(self, order): ...
""",
    "src/auth/session.py": "def current_user(request): ...\n",
    "src/billing/vat.py": "def vat_of(cart): ...\n",
    "src/search/index.py": "def rebuild(): ...\n",
    "tests/test_hooks.py": """from checkout.hooks import handle_payment

def test_a_repeated_event_pays_once(event, orders, cart):
    handle_payment(event, orders, cart)
""",
    OLD_LABELS: """from orders.query import Orders

def ship(order, orders: Orders):
    orders.mark_shipped(order)
""",
}


def write_source(folder: Path) -> None:
    """Without git the folder is a project all the same, but none of its memories goes stale."""
    for name, code in _FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(code)
    (folder / ".lockleaf").mkdir()
    if not shutil.which("git"):
        return
    git = ["git", "-c", "user.name=demo", "-c", "user.email=demo@shop.example", "-c", "commit.gpgsign=false"]
    for arguments in (
        ("-c", "init.defaultBranch=main", "init", "--template="),
        ("add", "."),
        ("commit", "--no-verify", "-m", "Open the shop"),
        ("mv", OLD_LABELS, _LABELS),
        ("commit", "--no-verify", "-m", "Buy labels from any carrier"),
    ):
        if subprocess.run([*git, *arguments], cwd=folder, capture_output=True, check=False).returncode:
            # macOS has a `git` that only offers to install the real one.
            shutil.rmtree(folder / ".git", ignore_errors=True)
            return


def parsed(folder: Path) -> list[CodeFile]:
    graph = CodeGraph(folder)
    for file in sorted(folder.rglob("*.py")):
        graph.read(file)
    return list(graph.files())
