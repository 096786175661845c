"""Reading the explorer's page in tests."""

import json
import re


def cells(page, section="#words"):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.locator(f"{section} tbody tr").evaluate_all(script)


def search(page, word):
    page.fill("[name=word]", word)
    page.keyboard.press("Enter")


def labels(page):
    script = """links => links.map(link => {
        const {x, y, width, height} = link.getBoundingClientRect();
        return [link.textContent, [x, y, width, height]];
    })"""
    return dict(page.locator("#map .label a").evaluate_all(script))


def data_of(html):
    return json.loads(re.search('id="data">(.*?)</script>', html)[1])
