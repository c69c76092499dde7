from playwright.sync_api import expect

from annotate.tagging import queue
from tests.crowds.test_pages import assert_accessible
from tests.tagging.test_queue import fill, moved


def test_a_manager_moves_ticked_messages_a_whole_search_and_one(
    live_server, new_page, project, manager
):
    fill(project, 120)
    page = new_page(manager, viewport={"width": 390, "height": 800})
    page.goto(f"{live_server.url}/projects/floods/messages/")
    to_front = page.get_by_role("button", name="Move to the front")
    expect(to_front).to_be_disabled()
    assert page.locator(".post").first.bounding_box()["width"] > 280

    page.get_by_label("Select 2", exact=True).check()
    to_front.dblclick()
    expect(page.get_by_role("status")).to_have_text("Moved 1 message to the front of the queue.")

    assert_accessible(page)

    page.get_by_label("Words or an id").fill("storm")
    page.keyboard.press("Enter")
    page.get_by_label("All that this search finds").check()
    to_front.click()
    page.get_by_role("link", name="61 at the front").click()
    page.get_by_role("link", name="Next page").click()
    assert moved(project) == [*range(1, 120, 2), 2]

    page.get_by_role("link", name="2", exact=True).click()
    page.get_by_role("button", name="Move back from the front").click()
    expect(to_front).to_be_visible()
    assert moved(project) == [*range(1, 120, 2)]


def test_an_expert_sees_the_front_but_cannot_move_messages(client, project, expert):
    fill(project, 2)
    queue.move_to_front(project, project.messages.filter(source_id="1"))
    client.force_login(expert)

    shown = client.get("/projects/floods/messages/").text

    assert shown.count(">At the front<") == 1
    assert "Move to the front" not in shown
    assert client.post("/projects/floods/messages/move/", {"found": 1}).status_code == 403
