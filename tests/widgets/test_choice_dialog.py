from textual.app import App

from widgets.choice_dialog import ChoiceDialog


async def test_keys_that_come_before_it_could_be_read_answer_no(monkeypatch):
    monkeypatch.setattr("widgets.choice_dialog.ARMING_SECONDS", 3600)
    answers = []
    async with App().run_test() as pilot:
        await pilot.app.push_screen(ChoiceDialog("Sure?", "No", {"Yes": True}), answers.append)
        await pilot.click(".yes")
        await pilot.press("right", "enter", "enter")
    assert answers == [None]
