"""A Django project is judged against a real PostgreSQL, with a test database for each worker."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.ci

SETTINGS = """
import os

SECRET_KEY = "not secret"
INSTALLED_APPS = ["shop"]
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "HOST": os.environ["SHOP_SOCKET_FOLDER"],
        "PORT": 5432,
        "NAME": "shop",
        "USER": "postgres",
    }
}
"""

MODELS = """
from django.db import models

class Item(models.Model):
    name = models.CharField(max_length=20, unique=True)
    stock = models.IntegerField(default=0)

    def sell(self, count):
        self.stock -= count
        self.save()

    def label(self):
        return self.name.title()

def available():
    return [item.name for item in Item.objects.filter(stock__gt=0).order_by("name")]
"""

TESTS = """
import os
import pytest
from django.db import IntegrityError, connection
from shop.models import Item, available

@pytest.fixture(autouse=True)
def leave_the_folder_in_the_servers_log(db):
    with connection.cursor() as cursor:
        cursor.execute("SELECT %s", [f"running in {os.getcwd()}"])

def test_available():
    Item.objects.create(name="pen", stock=1)
    Item.objects.create(name="ink")
    assert available() == ["pen"]

def test_names_are_unique():
    Item.objects.create(name="pen")
    with pytest.raises(IntegrityError):
        Item.objects.create(name="pen")

@pytest.mark.django_db(transaction=True)
def test_sell():
    Item.objects.create(name="pen", stock=5).sell(2)
    assert Item.objects.get().stock == 3
"""

IN_STOCK = "Item.objects.filter(stock__gt=0)"
NAME = "models.CharField(max_length=20, unique=True)"
# By name: the text to find, its replacement, the status, and the tests that catch it.
MUTANTS = {
    "adds": ("self.stock -= count", "self.stock += count", "killed", {"test_sell"}),
    "unsaved": ("self.save()", "pass", "killed", {"test_sell"}),
    "sold_out": (IN_STOCK, "Item.objects.all()", "killed", {"test_available"}),
    "twins": (NAME, "models.CharField(max_length=20)", "killed", {"test_names_are_unique"}),
    "backwards": ('"name"', '"-name"', "survived", set()),
    "roomy": ("20", "21", "survived", set()),
    "shouts": ("self.name.title()", "self.name.upper()", "not_reached", set()),
}


class Server:
    """A PostgreSQL that keeps its data, its log and its only socket in one folder."""

    def __init__(self, folder):
        self.folder, self.log = folder, folder / "log"
        self.user = "postgres" if os.getuid() == 0 else os.getuid()  # it refuses to run as root

    def call(self, program, *arguments):
        return subprocess.check_output(
            [max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}")), *arguments],
            cwd=self.folder,
            env={"PGDATA": "data", "PGHOST": str(self.folder), "PGUSER": "postgres"},
            user=self.user,
            text=True,
        )


@pytest.fixture(scope="module")
def server():
    # Not under `tmp_path`, which no other user may enter.
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        shutil.chown(folder, server.user)
        server.call("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync")
        options = f"-h '' -k {folder} -F -c log_statement=all -c log_line_prefix='%d '"
        server.call("pg_ctl", "start", "--log", server.log, "--options", options)
        try:
            yield server
        finally:
            server.call("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="module")
def ran(module_project, server):
    module_project.write(
        {
            "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings\npythonpath = .\n",
            "settings.py": SETTINGS,
            "shop/__init__.py": "",
            "shop/models.py": MODELS,
            "test_shop.py": TESTS,
        }
    )
    module_project.name_mutants("shop/models.py", **{k: v[:2] for k, v in MUTANTS.items()})
    module_project.env["SHOP_SOCKET_FOLDER"] = str(server.folder)
    ran = module_project.run("--only", "named", "--jobs", 2, "--", "-p", "pytest_django.plugin")
    assert ran.matrix, ran
    return ran


def test_every_database_test_is_usable(ran):
    assert [prop["unusable"] for prop in ran.matrix["properties"]] == [None] * 3, ran


@pytest.mark.parametrize("name", MUTANTS)
def test_a_mutant_is_caught_by_the_tests_that_it_breaks_and_no_others(ran, name):
    failed = {test for test, outcome in ran.outcomes(name).items() if outcome != "passed"}
    assert (ran.mutant(name)["status"], failed) == MUTANTS[name][2:]


def test_each_worker_has_a_test_database_of_its_own(ran, server):
    used = set(re.findall(r"^(\S+) .*'running in (.+)'", server.log.read_text(), re.MULTILINE))
    assert sorted(database for database, _ in used) == ["test_shop_gw0", "test_shop_gw1"]
    assert len({folder for _, folder in used}) == 2


def test_no_test_database_is_left_behind(ran, server):
    assert "CREATE DATABASE" in server.log.read_text()
    query = "SELECT datname FROM pg_database WHERE NOT datistemplate"
    assert server.call("psql", "--tuples-only", "--command", query).split() == ["postgres"]
