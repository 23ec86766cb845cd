"""The few calls to GitHub that the Action makes."""

import json
import os
from collections.abc import Iterator
from http.client import HTTPException
from itertools import count
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

_SECONDS_TO_ANSWER = 30
_PAGE_SIZE = 100
_LINKED_ISSUES = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      closingIssuesReferences(first: 10) { nodes { number repository { nameWithOwner } } }
    }
  }
}"""


class ApiError(Exception):
    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


class GitHub:
    def __init__(self, token: str) -> None:
        self.repository = os.environ["GITHUB_REPOSITORY"]
        self._token = token
        self._api = os.environ["GITHUB_API_URL"]

    def call(self, method: str, path: str, body: object = None) -> Any:
        """`path` is below the repository's address."""
        return self._send(method, f"{self._api}/repos/{self.repository}/{path}", body)

    def linked_issues(self, pull: int) -> list[int]:
        """Those of this repository, however they were linked."""
        owner, name = self.repository.split("/")
        variables = {"owner": owner, "name": name, "number": pull}
        query = {"query": _LINKED_ISSUES, "variables": variables}
        answer = self._send("POST", os.environ["GITHUB_GRAPHQL_URL"], query)
        # What the token may not see is null, with an error beside the rest of the data.
        found = answer
        for key in ("data", "repository", "pullRequest", "closingIssuesReferences", "nodes"):
            found = (found or {}).get(key)
        own = {"nameWithOwner": self.repository}
        numbers = [issue["number"] for issue in found or () if issue and issue["repository"] == own]
        if answer.get("errors") and not numbers:
            raise ApiError(answer["errors"][0]["message"])
        return numbers

    def own_comment(self, pull: int, marker: str) -> Any:
        """Anyone can type the marker, so the author counts too."""
        marked = [c for c in self._comments(pull) if (c["body"] or "").startswith(marker)]
        login = self._login() if marked else None
        for comment in marked:
            author = comment["user"] or {}
            if author.get("login") == login if login else author.get("type") == "Bot":
                return comment
        return None

    def _comments(self, pull: int) -> Iterator[Any]:
        for page in count(1):
            comments = self.call("GET", f"issues/{pull}/comments?per_page={_PAGE_SIZE}&page={page}")
            yield from comments
            if len(comments) < _PAGE_SIZE:
                return

    def _login(self) -> str | None:
        """None for a workflow's or an app's token, which may not ask."""
        try:
            return str(self._send("GET", f"{self._api}/user", None)["login"])
        except ApiError as error:
            if error.status != 403:
                raise
            return None

    def _send(self, method: str, url: str, body: object) -> Any:
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        content = None if body is None else json.dumps(body).encode()
        request = Request(url, content, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=_SECONDS_TO_ANSWER) as response:
                return json.load(response)
        except HTTPError as error:
            raise ApiError(f"GitHub answered {error.code}", error.code) from error
        except (OSError, HTTPException, ValueError) as error:
            raise ApiError(f"GitHub gave no answer: {error}") from error
