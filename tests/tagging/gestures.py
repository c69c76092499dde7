"""Real mouse and touch input on the tagging widget."""


def word(page, text):
    return page.locator(".tagger-text").get_by_role("button", name=text, exact=True).first


def centre(page, text):
    word(page, text).scroll_into_view_if_needed()
    box = word(page, text).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def mouse_drag(page, source, target):
    page.mouse.move(*centre(page, source))
    page.mouse.down()
    page.mouse.move(*centre(page, target), steps=5)
    page.mouse.up()


def touch_drag(page, source, target):
    (x0, y0), (x1, y1) = centre(page, source), centre(page, target)
    screen = page.context.new_cdp_session(page)
    for step in range(6):
        point = {"x": x0 + (x1 - x0) * step / 5, "y": y0 + (y1 - y0) * step / 5}
        kind = "touchMove" if step else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
