"""Generated forum threads, listings, profiles and site builders' pages, for training the block classifier.

The public sets hold articles and manuals alone. A model that saw only those would take posts for comments
and a listing's items for teasers. The markup is model-written, after the usual class names of such pages.
An element with `data-label` is main text if that is "keep".
"""

import random

POST_NAMES = ("post", "message", "comment", "forum-post", "reply", "answer", "topic-post", "review", "entry")
ITEM_NAMES = ("teaser", "card", "item", "result", "post", "product", "views-row", "entry", "event", "person")
LIST_NAMES = ("list", "results", "grid", "archive", "posts", "items", "content", "directory", "view-content")
SECTIONS = ("Research", "Teaching", "Contact", "Publications", "Education", "Projects", "Opening hours")


class Writer:
    def __init__(self, seed, sentences):
        self.random, self.sentences = random.Random(seed), sentences

    def prose(self, most):
        return " ".join(self.random.choices(self.sentences, k=self.random.randint(1, most)))

    def words(self, least, most):
        words = self.random.choice(self.sentences).split()
        return " ".join(words[-self.random.randint(least, most) :]).strip(".").capitalize()

    def link(self, least=2, most=8):
        return f'<a href="/{self.random.randrange(10**6)}">{self.words(least, most)}</a>'

    def links(self, least, most):
        items = (f"<li>{self.link()}</li>" for _ in range(self.random.randint(least, most)))
        return f"<ul>{''.join(items)}</ul>"

    def day(self):
        return f"{self.random.randint(1, 28)} March {self.random.randint(2005, 2025)}"

    def thread(self):
        choice = self.random.choice
        name, tag = choice(POST_NAMES), choice(("div", "article", "li"))
        head, body = choice(("author", "user", "header", "meta")), choice(("body", "content", "text"))
        opening, closing = choice((("<p>", "</p>"), ("", "<br><br>")))
        posts = []
        for _ in range(self.random.randint(2, 15)):
            texts = [
                self.prose(3) if choice((0, 1, 1)) else self.words(2, 9) for _ in range(choice((1, 1, 3)))
            ]
            quote = f"<blockquote>{self.prose(2)}</blockquote>" * choice((0, 0, 0, 1))
            posts.append(
                f'<{tag} class="{name}"><div class="{name}-{head}">{self.link(1, 2)} {self.day()}</div>'
                f'<div class="{name}-{body}">{quote}'
                f"{''.join(opening + text + closing for text in texts)}</div>"
                f'<div class="actions" data-label="drop"><a href="/q">Quote</a> '
                f'<a href="/r">Reply</a></div></{tag}>'
            )
        return (
            f'<div class="{choice((f"{name}s", "thread", "topic", f"{name}-list"))}">{"".join(posts)}</div>'
        )

    def listing(self):
        choice = self.random.choice
        name, tag, title = (
            choice(ITEM_NAMES),
            choice(("div", "article", "li")),
            choice(("h2", "h3", "div", "p")),
        )
        has_summary, has_day = choice((0, 1)), choice((0, 1))
        summary = choice(("summary", "excerpt", "description", "text"))

        def item():
            return (
                f'<{tag} class="{name}"><{title} class="{name}-title">{self.link()}</{title}>'
                + f'<div class="{name}-date">{self.day()}</div>' * has_day
                + f'<p class="{name}-{summary}">{self.prose(2)}</p>' * has_summary
                + f"</{tag}>"
            )

        def group():
            return f"<h2>{self.words(1, 3)}</h2>{self.links(3, 25)}"

        def row():
            return f"<tr><td>{self.link()}<td>{self.words(1, 4)}<td>{self.day()}</tr>"

        make, count = choice(((item, 25), (item, 25), (group, 6), (row, 40)))
        items = "".join(make() for _ in range(self.random.randint(count // 5, count)))
        items = f"<table>{items}</table>" if make is row else items
        return (
            f"<p>{self.prose(3)}</p>" * choice((0, 1, 1)) + f'<div class="{choice(LIST_NAMES)}">{items}</div>'
        )

    def profile(self):
        choice = self.random.choice
        fields = (
            f'<div class="position">{self.words(1, 5)}</div>',
            f'<p class="email">Email: <a href="mailto:a@b.example">{self.words(1, 1)}@b.example</a></p>',
            f'<p class="phone">Phone: 555 {self.random.randrange(10**4)}</p>',
            f"<dl><dt>{self.words(1, 2)}</dt><dd>{self.words(1, 6)}</dd></dl>",
        )
        card = "".join(self.random.sample(fields, 3))
        sections = (
            f"<h2>{title}</h2>"
            + choice((f"<p>{self.prose(4)}</p>", self.links(1, 8), f"<p>{self.words(2, 9)}</p>"))
            for title in self.random.sample(SECTIONS, 3)
        )
        wrapper = choice(("{}", "<section>{}</section>", '<div class="field">{}</div>'))
        return (
            f'<div class="{choice(("profile", "details", "vcard", "info", "contact"))}">{card}</div>'
            f'<div class="{choice(("bio", "about", "body"))}"><p>{self.prose(5)}</p></div>'
            + "".join(map(wrapper.format, sections))
        )

    def document(self):
        """A site builder's page, where each heading and paragraph is in wrappers of its own."""
        choice = self.random.choice

        def wrapped(markup, depth):
            return "<div>" * depth + markup + "</div>" * depth

        depth = self.random.randint(1, 4)
        parts = (
            wrapped(choice((f"<h2>{self.words(1, 6)}</h2>", *[f"<p>{self.prose(3)}</p>"] * 2)), depth)
            for _ in range(self.random.randint(6, 40))
        )
        return "".join(parts)

    def page(self, kind):
        choice = self.random.choice
        content = f"<h1>{self.words(2, 7)}</h1>{getattr(self, kind)()}"
        side = f'<div class="widget"><h3>{self.words(1, 2)}</h3><p>{self.prose(1)}</p></div>' * choice(
            (0, 1, 2)
        )
        holder = choice(("main", "div", "div"))
        return (
            f'<body data-label="drop"><div class="top">{self.links(0, 6)}</div><{holder} data-label="keep">'
            f'{content}</{holder}><div class="sidebar">{side}</div><div>© {self.words(2, 5)}</div></body>'
        )


def pages(sentences, count):
    """Yield each page's kind and markup."""
    for kind in ("thread", "listing", "profile", "document"):
        for number in range(count):
            yield kind, Writer(f"{kind} {number}", sentences).page(kind)
