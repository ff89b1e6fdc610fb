import os

import pytest
from hypothesis import HealthCheck, settings

from support.tiers import missing

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "tier(*names): needs these toolchains of support/tiers.py")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for marker in item.iter_markers("tier"):
        for reason in filter(None, map(missing, marker.args)):
            pytest.skip(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a skip fails under CI: {report.longrepr}"
    return report
