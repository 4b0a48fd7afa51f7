import pytest
from support import ARTICLES, COMMENTS, QUICK

import topiccomment as tc


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def model():
    return tc.Model.train(ARTICLES, COMMENTS, **QUICK)


@pytest.fixture
def commenter(model):
    return tc.Commenter(model, ARTICLES, COMMENTS)
