"""Small studies, and a report as its reader sees it."""

import base64
import io
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from PIL import Image

import pyhoma
from pyhoma.report.render import report_files

COVARIATES = {"age": "age", "fat": ["bmi", "waist"]}


def cohort(names=("x0", "x1", "x2"), n=80, outcome="y"):
    """The first two features drive the outcome, and so does a block of two columns."""
    rng = np.random.default_rng(0)
    signal, fat = rng.normal(size=(2, n))
    features = rng.normal(size=(n, len(names)))
    features[:, :2] += 2 * signal[:, None]
    others = {
        outcome: signal + fat + rng.normal(size=n) / 2,
        "age": rng.normal(size=n),
        "bmi": fat + rng.normal(size=n) / 2,
        "waist": fat + rng.normal(size=n) / 2,
    }
    return pd.concat([pd.DataFrame(features, columns=names), pd.DataFrame(others)], axis=1)


def associations(table, **keywords):
    defaults = {"outcome": "y", "features": "x*", "covariates": COVARIATES, "n_splits": 30}
    return pyhoma.net_associations(table, **defaults | keywords)


class Report(HTMLParser):
    """A study's files, with the page's tags and text. Every figure must be whole."""

    def __init__(self, study):
        super().__init__()
        self.study, self.files = study, report_files(study)
        self.tags, self.images, self.marks, self.text = [], {}, {}, ""
        self.feed(self.files["report.html"].decode())
        self.text = " ".join(self.text.split())
        for name in self.images:
            image = Image.open(io.BytesIO(self.files[f"figures/{name}.png"]))
            assert round(image.info["dpi"][0]) == 300
            grey = np.asarray(image.convert("L"))
            assert grey.min() < 100
            assert (grey[[0, -1]] == 255).all() and (grey[:, [0, -1]] == 255).all(), name

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append((tag, attributes))
        if tag == "figure":
            self.figure = attributes["id"]
        elif tag == "img":
            self.images[self.figure] = base64.b64decode(attributes["src"].split(",")[1])

    def handle_data(self, data):
        tag, attributes = self.tags[-1] if self.tags else ("", {})
        if attributes.get("class", "").startswith("sample"):
            self.marks.setdefault(self.figure, data)
        self.text += f" {data}" * (tag != "style")

    def lettering(self, name):
        """Each line of text in a figure."""
        svg = ElementTree.fromstring(self.images[name])
        return [text.text for text in svg.iterfind(".//{*}text")]

    def everything(self):
        """All the text of the page and of its figures."""
        return " ".join([self.text, *(line for n in self.images for line in self.lettering(n))])
