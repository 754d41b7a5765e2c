"""Tells a question in another language from an English one, well enough to give advice."""

import re

from vault.text.language.english import STOP_WORDS

# Common words of questions in languages that are written in ASCII letters, or nearly.
_WORDS = """
    el la los las del al una es en que cual cuales como donde cuando quien por para con se usamos
    qual quais onde quando quem uma da dos das na em
    le les des du de un une est quel quelle quels quelles quoi pourquoi pour avec dans nous sur
    der die den dem ein eine ist sind wie wo wann wer warum welche welcher welchen welches wir und mit auf
    il di che quale quali dove della sono
    het een welke waar wat hoe wij voor
    vilken vilka hur vad hvilken hvor hvordan hvad jak jaki jaka gdzie czy jest kde jaky
    hangi nedir nerede apa yang mana bagaimana kita kami untuk
"""
_FOREIGN = frozenset(_WORDS.split())


def is_other_language(question: str) -> bool:
    words = re.findall(r"[^\W\d_]+|[¿¡]", question.casefold())
    foreign = sum(word in _FOREIGN or not word.isascii() for word in words)
    return foreign > sum(word in STOP_WORDS for word in words)
