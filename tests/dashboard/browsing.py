"""Steps in a real browser."""


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def follow(page, name):
    press(page, name, "link")


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    press(page, "Sign in")
