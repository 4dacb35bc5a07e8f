"""Every tuned number of search. `python -m benchmarks.weights` shows what each one is worth."""

# What a word counts for in each zone of a lesson. The body counts 1, less if it is long.
TITLE = 4.0
LABELS = 2.0
PROBLEM = 1.5

# BM25's k1 and b. A body of the usual length is neither favoured nor penalised.
SATURATION = 2.0
LENGTH_EFFECT = 0.75
USUAL_CHARS = 1500
SHORTEST = 0.6

# The bonus for two words in the query's order, and the factor for an exact title or error line.
PHRASE = 0.3
LOG_PHRASE = 0.5
VERBATIM = 1.3

# What another spelling is worth, where the word as typed is worth 1.
TRANSLATION = 0.9
SYNONYM = 0.7
HALF_WORD = 0.5

# What a query's word is worth by its form.
PART = 0.35
CHARACTER = 0.5
COMPOUND_DECAY = 0.3
PACKAGE_NAME = 0.5

# What a log's word is worth by its form and its place.
PARTICULAR = 0.3
NAMED_VALUE = 0.8
SHORT_NUMBER = 0.05
LATER_LINE = 0.75
COMMAND = 0.7
CONTEXT = 0.35

# How much it counts against a lesson that it lacks a word that any log has.
BOILERPLATE_NEED = 0.4

# Rarity is judged as if the store also held this many ordinary lessons, and these shares of them
# had a generic word or a glossary word.
PRIOR_LESSONS = 100
GENERIC_SHARE = 0.35
ORDINARY_SHARE = 0.03
RAREST_SHARE = 0.0015
# The share of a translation's lessons that count towards how common a word is.
JOINT = 0.8

# The grader's two formulas: a coefficient for each feature, and the sum that is strong.
# `python -m benchmarks.fit_grader` fits them.
QUESTION_COEFFICIENTS = (10.8, 4.6)
QUESTION_BAR = 13.2
LOG_COEFFICIENTS = (8.8, 3.9, 3.3)
LOG_BAR = 9.8
# The bar rises with the size of the store, since the best chance match does.
CHANCE = 0.15
# A lesson with less than this share of the best score is not strong.
STRONG_SHARE = 0.5
# A word that no lesson has is often a name, so its absence costs at most this.
WORST_MISS = 4.0
LEAST_SPECIFIC = 2.5
QUOTED_SHARE = 0.8
QUOTED_WEIGHT = 5.0

# An agent is told unasked of a lesson that quotes no error only if its title and problem have
# this many of the message's telling words, and this share of them.
SURE_WORDS = 3
SURE_SHARE = 0.6
# In a lesson this short, two are enough if the message has no more.
BRIEF_CHARS = 600

# A new lesson is shown another only from this cosine of their telling words.
NEAR = 0.15

# Factors on the final score. The last keeps a little trust from lifting a weak match to the top.
DRAFT = 0.9
OTHER_SETTING = 0.8
WEAK_MATCH = 0.85
# The factor for a lesson that nodes have called unrelated to this error.
UNRELATED = 0.3

# With `--semantic`: what a cosine of 1 is worth, where the best text match is worth 1.
MEANING = 1.5
MEANING_IN_LOGS = 1.0
# A lower text score is a chance match, even when it is the best.
FAIR_TEXT_SCORE = 5.0
RELATED_COSINE = 0.35
SURE_COSINE = 0.55
