"""The audit log, live events and the policy."""

from app.tui.actions import Action, bindings
from app.tui.sections.audit.events import EventsView
from app.tui.sections.audit.log import LogView
from app.tui.sections.audit.policy import PolicyView
from app.tui.views import ViewsSection


class Audit(ViewsSection):
    NAME = "audit"
    TITLE = "Audit"
    VIEWS = (LogView, EventsView, PolicyView)
    ACTIONS = (
        *ViewsSection.ACTIONS,
        *(
            Action(
                "Views",
                f"view('{view.NAME}')",
                key,
                view.TITLE,
                f"Show the {view.TITLE.lower()}",
                False,
                False,
            )
            for key, view in zip("aep", VIEWS, strict=True)
        ),
    )
    BINDINGS = bindings(ACTIONS)
