import pytest
from runtimes import Folder, Stream


@pytest.fixture(params=[Folder, Stream])
def runtime(request, tmp_path):
    return request.param(tmp_path)


@pytest.fixture
def stream(tmp_path):
    return Stream(tmp_path)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
