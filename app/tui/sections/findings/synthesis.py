"""The Synthesis view: a run graph's report, as it would read in a pull request."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.sections.findings import choice
from app.tui.sections.findings.choice import chooser
from app.tui.session import Session
from app.tui.views import View
from vault.operations.export import SYNTHESIZE, SynthesizeRequest
from widgets.detail_pane import DetailPane
from widgets.markdown import markdown


class SynthesisView(View):
    NAME, TITLE = "synthesis", "Synthesis"
    ABOUT = f"A run graph's report, ready for a pull request. {choice.ABOUT}"
    ACTIONS = (Action(TITLE, "copy", "y", "Copy Markdown", "Copy the report, over SSH too"),)
    RELOAD_ON = choice.RELOAD_ON

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._pane = DetailPane()
        self._document = ""
        self._loading_report = Job(self, self._load)

    @property
    def main(self) -> Widget:
        return self._pane

    @property
    def state(self) -> Content:
        return Content.styled("w writes Markdown · W SARIF", "$muted")

    def compose(self) -> ComposeResult:
        yield self._pane

    def reload(self) -> None:
        self._loading_report.start()

    def action_copy(self) -> None:
        if self._document:
            self.app.copy_to_clipboard(self._document)
            self.notify("Copied the synthesis.")

    async def _load(self) -> None:
        graph, document = await chooser(self).load(), ""
        if graph:
            request = SynthesizeRequest(graph_id=graph.space, output_format="markdown")
            report = await self.session.run(self.session.reviewer.call_aside, SYNTHESIZE, request)
            document = report.content or ""
        self._document = document
        self._pane.border_title = chooser(self).caption(self.TITLE)
        shown = document or "# {}\n{}".format(*chooser(self).nothing("", ""))
        self._pane.show([markdown(shown)], graph.space if graph else "")
