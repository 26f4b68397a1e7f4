"""The manual is a test: its commands print what it shows, and its links lead somewhere."""
import re
import shlex
import shutil
import unittest
import urllib.parse

from harness import PATIENCE, ROOT, ProjectTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WALKTHROUGH = ROOT / "docs/walkthrough.md"
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)


def blocks(page, language):
    return [text for kind, text in FENCED.findall(page.read_text()) if kind == language]


def transcript(page):
    """Each `$ command` of the page's console blocks, as (its words, the output shown under it)."""
    for block in blocks(page, "console"):
        for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
            command, _, shown = step.partition("\n")
            yield shlex.split(command), shown


def first_missing(shown, actual):
    """The first piece of `shown` that `actual` lacks, if any. Spacing is free, and `...` is a cut."""
    rest = " ".join(actual.split())
    for piece in (" ".join(piece.split()) for piece in shown.split("...")):
        # A piece may not start or end within a number, so that "8x" does not pass for "1.8x".
        found = re.search(rf"(?<![\d.]){re.escape(piece)}(?!\d)", rest) if piece else re.match("", rest)
        if not found:
            return piece
        rest = rest[found.end() :]
    return None


def prose(page):
    return FENCED.sub("", page.read_text())


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))


def anchors(page):
    """Those that GitHub makes of the page's headings."""
    made = []
    for heading in re.findall(r"^#+ (.*)", prose(page), re.M):
        words = re.sub(r"\]\([^)]*\)|[^\w\- ]", "", heading.lower())
        made.append(words.replace(" ", "-"))
    return {f"{name}-{n}" if (n := made[:at].count(name)) else name for at, name in enumerate(made)}


class Transcripts(ProjectTest):
    def setUp(self):
        super().setUp()
        for folder in ("docs/examples", "docs/walkthrough"):
            shutil.copytree(ROOT / folder, self.folder / folder)

    def replay(self, page):
        """Runs the page's commands in order, and returns the exit status of each of Warpsight's."""
        statuses = []
        for (program, *arguments), shown in transcript(page):
            if program == "cd":
                self.folder /= arguments[0]
                continue
            self.assertEqual(program, "warpsight")
            process = self.start(*arguments)
            out, err = (stream.decode() for stream in process.communicate(timeout=PATIENCE))
            statuses.append(process.returncode)
            with self.subTest(shlex.join(arguments)):
                self.assertTrue(shown.strip(), "the page shows no output")
                self.assertIsNone(first_missing(shown, out), f"{page.name} is out of date:\n{out}{err}")
        return statuses

    def test_the_readme(self):
        self.assertEqual(self.replay(ROOT / "README.md"), [1, 0, 1])

    def test_the_walkthrough(self):
        self.assertEqual(self.replay(WALKTHROUGH), [0, 0, 1, 0, 0, 1, 0, 0])

    def test_the_reference_of_commands(self):
        self.assertEqual(self.replay(ROOT / "docs/commands.md"), [0, 0, 0])


class Pages(unittest.TestCase):
    def test_only_cuts_and_spacing_may_differ_from_the_output(self):
        actual = "k: better,  1.8x as fast\nResults: same\n"
        self.assertIsNone(first_missing("k: better, 1.8x\n...\nResults: same\n...", actual))
        for altered in ("k: better, 1.9x", "... 8x as fast", "Results: same ... k: better", "k: as fast"):
            self.assertIsNotNone(first_missing(altered, actual), altered)

    def test_the_walkthrough_quotes_its_sources(self):
        sources = [path.read_text() for path in (ROOT / "docs/walkthrough").glob("*.cu")]
        quotes = blocks(WALKTHROUGH, "cuda")
        self.assertTrue(quotes)
        for quote in quotes:
            self.assertIn(None, [first_missing(quote, source) for source in sources], quote)

    def test_every_relative_link_resolves(self):
        broken = []
        for page in PAGES:
            for link in links(page):
                url = urllib.parse.urlsplit(link)
                if url.scheme:
                    continue
                target = page.parent / urllib.parse.unquote(url.path) if url.path else page
                if not target.exists() or (url.fragment and url.fragment not in anchors(target)):
                    broken.append(f"{page.relative_to(ROOT)}: {link}")
        self.assertFalse(broken, "\n".join(broken))
