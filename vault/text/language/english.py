"""English words that are treated specially. Changing IRREGULAR_FORMS changes `terms.TERMS_VERSION`."""

# Negated contractions stand here without their apostrophe. "May" is left out: it is also a month.
_STOP_WORDS = """
    a an the this that these those some any each every either neither both such other
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    what which who whom whose when where why how whether
    am is are was were be been being have has had having do does did doing
    can could shall should will would might must
    cannot cant couldnt shouldnt wont wouldnt mustnt isnt arent wasnt werent aint
    dont doesnt didnt havent hasnt hadnt
    about as at by during for from in into of on onto to upon with within
    and or but nor so if then than because while though although
    no not there here also just very too ever please
"""

# Each group is a base form and the forms that a stemmer can't reach. Forms that are as often another
# word (bit, bound, ground, lay, leaves, lives, rose) are left out.
_IRREGULAR_FORMS = """
    arise arose arisen, awake awoke awoken, beat beaten, become became, begin began begun, bend bent,
    bite bitten, bleed bled, blow blew blown, break broke broken, breed bred, bring brought, build built,
    burn burnt, buy bought, catch caught, choose chose chosen, come came, deal dealt, dig dug,
    draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
    feed fed, feel felt, fight fought, find found, flee fled, fly flew flown, forbid forbade forbidden,
    forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given,
    go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
    know knew known, lead led, learn learnt, leave left, lend lent, lose lost, make made, mean meant,
    meet met, mistake mistook mistaken, overcome overcame, override overrode overridden,
    overwrite overwrote overwritten, pay paid, prove proven, rebuild rebuilt, redo redid redone,
    rerun reran, resend resent, rewrite rewrote rewritten, ride rode ridden, ring rang rung, rise risen,
    run ran, say said, see saw seen, seek sought, sell sold, send sent, shake shook shaken, shine shone,
    shoot shot, show shown, shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat, sleep slept,
    slide slid, speak spoke spoken, speed sped, spend spent, spin spun, stand stood, steal stole stolen,
    stick stuck, strike struck, swear swore sworn, sweep swept, swim swam swum, swing swung,
    take took taken, teach taught, tear tore torn, tell told, think thought thoughts, throw threw thrown,
    understand understood, undo undid undone, wake woke woken, wear wore worn, win won,
    withdraw withdrew withdrawn, withhold withheld, write wrote written,
    alias aliases, analysis analyses, appendix appendices, bus buses, child children, crisis crises,
    criterion criteria, foot feet, goose geese, grandchild grandchildren, half halves, index indices,
    knife knives, man men, matrix matrices, mouse mice, person people, phenomenon phenomena, pr prs,
    schema schemas schemata, shelf shelves, status statuses, thief thieves, tooth teeth, vertex vertices,
    wife wives, wolf wolves, woman women
"""

NEGATIONS = frozenset({"not", "never"})
"""What negates in every comparison of texts. Each adds words that do so only in its kind of text."""
STOP_WORDS = frozenset(_STOP_WORDS.split())
IRREGULAR_FORMS = {
    form: base for base, *forms in map(str.split, _IRREGULAR_FORMS.split(",")) for form in forms
}
