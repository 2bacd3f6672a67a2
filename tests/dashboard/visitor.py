"""A browser without scripts: it keeps cookies, follows links and sends the forms that a page offers."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

import httpx

_BLOCKS = {"p", "div", "li", "td", "dt", "dd", "small", "h1", "h2", "span", "a", "button", "pre", "b"}


@dataclass
class Form:
    action: str
    values: dict[str, str] = field(default_factory=dict)
    button: str = ""


class Page(HTMLParser):
    def __init__(self, visitor: "Visitor", response: httpx.Response) -> None:
        super().__init__()
        self.visitor, self.response = visitor, response
        self.status, self.url, self.html = response.status_code, response.url, response.text
        self.forms: list[Form] = []  # those that are posted
        self.links: list[list[str]] = []  # address and text
        self.tags: list[tuple[str, dict]] = []
        self.errors: dict[str, str] = {}  # by field
        self.secret = None
        self._words, self._form, self._open = [], Form(""), ("", {})
        self.feed(self.html)
        self.text = " ".join("".join(self._words).split())

    def form(self, button: str) -> Form:
        found = [each for each in self.forms if each.button == button]
        assert found, f"no button {button!r} in: {self.text}"
        return found[0]

    def press(self, button: str, values=None, **more) -> "Page":
        """A value of None clears a checkbox."""
        form = self.form(button)
        sent = {
            name: text for name, text in (form.values | (values or {}) | more).items() if text is not None
        }
        return self.visitor.post(form.action, sent)

    def follow(self, text: str) -> "Page":
        found = [address for address, words in self.links if words.strip() == text]
        assert found, f"no link {text!r} in: {self.text}"
        return self.visitor.open(found[0])

    def handle_starttag(self, tag, pairs) -> None:
        attributes = dict(pairs)
        self.tags.append((tag, attributes))
        self._open = tag, attributes
        name, values = attributes.get("name"), self._form.values
        if tag == "form":
            self._form = Form(str(self.url.join(attributes.get("action", ""))))
            self.forms += [self._form] * (attributes.get("method") == "post")
        elif tag == "a":
            self.links.append([str(self.url.join(attributes["href"])), ""])
        elif tag == "input" and name:
            if attributes.get("type") not in ("radio", "checkbox") or "checked" in attributes:
                values[name] = attributes.get("value", "on" if "checked" in attributes else "")
        elif tag == "select":
            self._menu = name
        elif tag == "datalist":
            self._menu = None
        elif tag == "option" and self._menu and ("selected" in attributes or self._menu not in values):
            values[self._menu] = attributes["value"]

    def handle_endtag(self, tag) -> None:
        self._open = "", {}
        self._words.append(" " * (tag in _BLOCKS))
        if tag == "form":
            self._form = Form("")

    def handle_data(self, data) -> None:
        tag, attributes = self._open
        if tag == "textarea":
            self._form.values[attributes["name"]] = data.removeprefix("\n").replace("\n", "\r\n")
        elif tag == "button":
            self._form.button = data
        elif tag == "a":
            self.links[-1][1] += data
        elif attributes.get("class") == "error":
            self.errors[attributes.get("id", "").removesuffix("-note")] = data
        elif tag == "code" and attributes.get("id") == "secret":
            self.secret = data
        if tag != "option":
            self._words.append(data)


class Visitor:
    def __init__(self, url: str) -> None:
        self.http = httpx.Client(
            base_url=url, follow_redirects=True, trust_env=False, verify=False, timeout=60
        )

    @classmethod
    def signed_in(cls, api) -> "Visitor":
        visitor = cls(api.url)
        assert "Sign out" in visitor.open("/").press("Sign in", key=api.key).text
        return visitor

    def open(self, address: str, **query) -> Page:
        return self._page(self.http.get(address, params=query or None))

    def post(self, address: str, values, **options) -> Page:
        return self._page(self.http.post(address, data=values, **options))

    def token(self) -> str:
        return self.open("/schedules/none").form("Sign out").values["token"]

    def is_signed_in(self) -> bool:
        return not self.open("/schedules").url.path.endswith("/sign-in")

    def _page(self, response: httpx.Response) -> Page:
        assert response.status_code < 500, f"{response.request.method} {response.url}: {response.text}"
        return Page(self, response)
