"""Type the commands of "Run it yourself". `.ci/try-install` puts a new environment on the PATH."""

import os
import re
import shlex
import subprocess

from playwright.sync_api import expect


def test_the_three_commands_lead_to_the_start_page(page, site):
    folder = os.environ["READER_FOLDER"]
    page.goto(f"{site}/chapters/appendix/running.html")
    install, write, open_lab = page.locator(".dcx-commands pre").inner_text().splitlines()
    for command in install, write:
        subprocess.run(command, shell=True, check=True, cwd=folder)
    # In place of a browser, a command that prints the address that it was given.
    options = ["--allow-root", "--LabApp.news_url=", "--browser=echo Opening %s"]
    with subprocess.Popen(
        [*shlex.split(open_lab), *options],
        cwd=folder,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            page.goto(re.fullmatch(r"Opening (\S+)\n", server.stdout.readline())[1])
            expect(page.get_by_role("link", name="1. Small-sample theory")).to_be_visible(
                timeout=120_000
            )
        finally:
            server.terminate()
            try:
                server.wait(timeout=30)
            except subprocess.TimeoutExpired:  # JupyterLab can hang as it shuts down
                server.kill()
