"""The wording by which a fact says that something changed, ended or does not hold."""

import re

CHANGE = re.compile(
    r"\b(?:now(?:adays)?|instead|any ?more|no longer|these days|going forward|as of|henceforth|formerly"
    r"|switch(?:ed|ing)|swapped|mov(?:ed|ing)|migrat(?:ed|ing)|chang(?:ed|ing)|replac(?:ed|es|ing)"
    r"|re(?:nam|locat|licens|vert|schedul|assign)ed|rewr(?:ote|itten)"
    r"|(?:up|down)graded|bumped|raised|lowered"
    r"|increased|reduced"
    r"|extended|shortened|doubled|halved|dropped|removed|retired|deprecated|abandoned"
    r"|ditched|stopped|gone"
    r"|decommissioned|discontinued|(?:took|taken|takes|handed) over"
    r"|gave up|went (?:back )?to|in favou?r of)\b"
)
ADDITION = re.compile(r"\b(?:also|too|as well|in addition|additionally|still|alongside)\b")
NEGATION = re.compile(r"\b(?:not|never|no|cannot|disabled|avoid|stop|\w+n't)\b")
ENDED = re.compile(
    r"\b(?:fixed|resolved|solved|repaired|unblocked|cleared|lifted|done|finished|completed?|merged|landed"
    r"|shipped|approved|signed off|granted|arrived|restored|renewed|green"
    r"|pass(?:es|ed|ing)|succeed(?:s|ed)"
    r"|(?:work(?:s|ing)|runs|builds|up) (?:again|now)|back (?:up|online)"
    r"|no longer (?:block|fail|broken)\w*)\b"
)
TROUBLE = re.compile(
    r"\b(?:broken?|breaks|fail\w*|flaky|crash\w*|hangs|leaks|bugs?|down|red|missing|pending"
    r"|wait\w*|times out)\b"
)
NOT_YET = re.compile(
    r"\b(?:not|never|cannot|\w+n't|still|yet|until|once|when|if|unless|will|must|should|needs?"
    r"|to be|partly|almost)\b"
)
