"""Mechanical Turk as last documented, held to botocore's own model of the service."""

import json
import re
import secrets
import time
from functools import partial
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

import botocore.session
from botocore.validate import ParamValidator
from defusedxml import ElementTree

from tests.crowds.stand_in import Reply, StandIn

KEY_ID, SECRET = "AKIADUMMYDUMMYDUMMY0", "dummy/secret/that/must/never/be/shown"
SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/"
THROTTLED = Reply(400, {"__type": "ThrottlingException", "message": "Rate exceeded"})
_MODEL = botocore.session.get_session().get_service_model("mturk")
_YEAR = 365 * 86_400
_LONGEST = {"Title": 128, "Description": 2000, "Keywords": 1000, "RequesterAnnotation": 255}


def error(code, message="This request cannot be carried out."):
    body = {"__type": "RequestError", "Message": message}
    return Reply(400, body | {"TurkErrorCode": f"AWS.MechanicalTurk.{code}"})


def require(condition, code="ParameterOutOfRange"):
    if not condition:
        raise error(code)


def _check(values, shape):
    """botocore's validator leaves maxima, patterns and choices to the service."""
    report = ParamValidator().validate(values, shape)
    assert not report.has_errors(), report.generate_report()
    for name, value in values.items():
        rules = shape.members[name].metadata
        size = len(value) if isinstance(value, str) else value
        require("max" not in rules or size <= rules["max"])
        require("pattern" not in rules or re.search(rules["pattern"], value))
        require("enum" not in rules or value in rules["enum"])


class MechanicalTurk(StandIn):
    # The service may return fewer rows than were asked for.
    page_size = 3

    def __init__(self):
        super().__init__()
        self.hits, self.assignments, self.tokens, self.payments = {}, {}, {}, []

    @property
    def environment(self):
        return {
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_ENDPOINT_URL_MTURK": self.url,
        }

    def route(self, request, body):
        if not (target := request.headers.get("X-Amz-Target")):
            url = urlsplit(request.path)
            pages = {
                "/task": self._task,
                "/frame": self._frame,
                "/mturk/externalSubmit": self._submit,
            }
            if url.path not in pages:
                raise Reply(404, "")
            return url.path, partial(pages[url.path], dict(parse_qsl(body.decode() or url.query)))
        prefix, name = target.split(".")
        assert prefix == _MODEL.metadata["targetPrefix"]
        signed = rf"AWS4-HMAC-SHA256 Credential={KEY_ID}/\d+/us-east-1/mturk-requester/"
        if not re.match(signed, request.headers["Authorization"]):
            message = f"The security token is invalid: {request.headers['Authorization']}"
            raise Reply(400, {"__type": "UnrecognizedClientException", "message": message})
        operation, values = _MODEL.operation_model(name), json.loads(body)

        def act():
            stamps = {name: str(value) for name, value in values.items() if name == "ExpireAt"}
            _check(values | stamps, operation.input_shape)
            reply = getattr(self, name)(**values)
            assert reply.keys() <= operation.output_shape.members.keys()
            return reply

        return name, act

    def CreateHIT(self, UniqueRequestToken=None, **hit):
        if earlier := self.tokens.get(UniqueRequestToken):
            raise error("HitAlreadyExists", f'The HIT with ID "{earlier}" already exists.')
        require(all(len(hit.get(name, "")) <= most for name, most in _LONGEST.items()))
        lifetime = hit.pop("LifetimeInSeconds")
        require(30 <= lifetime <= _YEAR and 30 <= hit["AssignmentDurationInSeconds"] <= _YEAR)
        require(hit.get("AutoApprovalDelayInSeconds", 0) <= 30 * 86_400)
        require(len(hit.get("QualificationRequirements", [])) <= 10)
        require(len(hit["Question"].encode()) <= 65_535)
        require(max(hit["Question"]) <= "\uffff", "XMLParseError")
        question = ElementTree.fromstring(hit["Question"])
        require(question.tag == f"{{{SCHEMAS}2011-11-11/HTMLQuestion.xsd}}HTMLQuestion")
        require(question.findtext("{*}HTMLContent").startswith("<!DOCTYPE html>"))
        name = self.tokens[UniqueRequestToken] = secrets.token_hex(15).upper()
        self.hits[name] = hit | {"HITId": name, "Expiration": time.time() + lifetime}
        return self.GetHIT(name)

    def _of(self, hit_id, *states):
        own = (each for each in self.assignments.values() if each["HITId"] == hit_id)
        return [each for each in own if not states or each["AssignmentStatus"] in states]

    def GetHIT(self, HITId):
        require(HITId in self.hits, "HITDoesNotExist")
        hit, pending = self.hits[HITId], len(self._of(HITId, "Accepted"))
        available = hit["MaxAssignments"] - len(self._of(HITId))
        on_offer = available and hit["Expiration"] > time.time()
        return {
            "HIT": hit
            | {
                "HITStatus": "Assignable"
                if on_offer
                else "Unassignable"
                if pending
                else "Reviewable",
                "NumberOfAssignmentsPending": pending,
                "NumberOfAssignmentsAvailable": available,
                "NumberOfAssignmentsCompleted": len(self._of(HITId, "Approved", "Rejected")),
            }
        }

    def _page(self, rows, MaxResults=10, NextToken="0"):
        start = int(NextToken)
        rows = rows[start : start + min(MaxResults, self.page_size)]
        return rows, {"NumResults": len(rows)} | (
            {"NextToken": str(start + len(rows))} if rows else {}
        )

    def ListHITs(self, **paging):
        names, rest = self._page(list(self.hits), **paging)
        return {"HITs": [self.GetHIT(name)["HIT"] for name in names], **rest}

    def ListAssignmentsForHIT(self, HITId, **paging):
        self.GetHIT(HITId)
        rows, rest = self._page(self._of(HITId, "Submitted", "Approved", "Rejected"), **paging)
        return {"Assignments": rows, **rest}

    def CreateAdditionalAssignmentsForHIT(self, HITId, NumberOfAdditionalAssignments, **token):
        before = self.hits[HITId]["MaxAssignments"]
        after = before + NumberOfAdditionalAssignments
        require(before >= 10 or after < 10, "InvalidMaximumAssignmentsIncrease")
        self.hits[HITId]["MaxAssignments"] = after
        return {}

    def UpdateExpirationForHIT(self, HITId, ExpireAt):
        self.GetHIT(HITId)
        self.hits[HITId]["Expiration"] = ExpireAt
        return {}

    def GetAssignment(self, AssignmentId):
        return {"Assignment": self.assignments[AssignmentId]}

    def _review(self, name, state):
        require(self.assignments[name]["AssignmentStatus"] == "Submitted", "InvalidAssignmentState")
        self.assignments[name]["AssignmentStatus"] = state
        return {}

    def ApproveAssignment(self, AssignmentId):
        self._review(AssignmentId, "Approved")
        self.payments.append(AssignmentId)
        return {}

    def RejectAssignment(self, AssignmentId, RequesterFeedback):
        require(RequesterFeedback)
        return self._review(AssignmentId, "Rejected")

    # What workers do.

    def html(self, hit_id):
        return ElementTree.fromstring(self.hits[hit_id]["Question"]).findtext("{*}HTMLContent")

    def messages(self, hit_id):
        return json.loads(re.search('id="geoloom-messages" hidden>(.*?)<', self.html(hit_id))[1])

    def accept(self, hit_id, worker, name=None):
        with self.lock:
            assert self.GetHIT(hit_id)["HIT"]["HITStatus"] == "Assignable"
            assert worker not in [each["WorkerId"] for each in self._of(hit_id)]
            name = name or secrets.token_hex(15).upper()
            taken = {"AssignmentId": name, "HITId": hit_id, "WorkerId": worker}
            self.assignments[name] = taken | {
                "AssignmentStatus": "Accepted",
                "AcceptTime": time.time() - 20,
            }
            return name

    def hand_in(self, name, **fields):
        answers = "".join(
            f"<Answer><QuestionIdentifier>{field}</QuestionIdentifier>"
            f"<FreeText>{escape(value)}</FreeText></Answer>"
            for field, value in fields.items()
        )
        xml = (
            '<?xml version="1.0" encoding="ASCII"?><QuestionFormAnswers'
            f' xmlns="{SCHEMAS}2005-10-01/QuestionFormAnswers.xsd">{answers}</QuestionFormAnswers>'
        )
        done = {"AssignmentStatus": "Submitted", "SubmitTime": time.time(), "Answer": xml}
        self.assignments[name].update(done)

    def _task(self, query):
        source = f"/frame?{urlencode(query | {'turkSubmitTo': self.url})}"
        rights = "allow-scripts allow-forms allow-same-origin"
        return f'<iframe sandbox="{rights}" src="{escape(source)}" style="width:98vw;height:96vh">'

    def _frame(self, query):
        return self.html(query["hitId"])

    def _submit(self, form):
        self.hand_in(form.pop("assignmentId"), **form)
        return "<h1>Submitted</h1>"
