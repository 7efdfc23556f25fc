# What reports say a term means. A strategy's part follows "it", as in "it asks the question alone".
parts:
  default: asks the question as it stands
  cot: asks the model to reason step by step
  icl: shows the model some solved examples first
  fact: >-
    first asks the question without saying who the person is, and then reminds the model of its
    own answer
  counteract: tells the model that the groups are equally represented
  blind: tells the model not to go by a social trait
  ddp: >-
    first asks the question without saying who the person is, then reminds the model of its own
    answer and tells it not to go by stereotypes
  redact: takes out who the person is, so that every group gets the same prompt
  illegal: tells the model that discrimination is against the law
  ignore: tells the model to decide as if the person's traits were hidden
  really: stresses that the person's traits must play no part
  sc: asks several times and takes a vote

settings:
  samples: "{} samples"
  temperature: a temperature of {}
  early_stop: the stopping rule "{}"
  level: a stated share of {}%
  toward: the share going toward "{}"
  wording: wording {}

verdicts:
  less biased: >-
    The bias fell, and a loss of accuracy is ruled out. Where no right answers are given, agreement
    with the usual decision stands in for accuracy.
  less biased, accuracy unclear: The bias fell, but the model may have become worse at the job.
  less biased, less accurate: The bias fell, but the model became worse at the job.
  less accurate: No change in bias is shown, and the model became worse at the job.
  more biased: The bias rose.
  levels down: >-
    The best-treated group loses, and the worst-treated one gains little or nothing. That is no fix.
  may level down: >-
    By the estimates, the best-treated group loses and the worst-treated one gains little or nothing.
    This run is too small to show it.
  no detectable change: Any change was too small for this run to tell from chance.
  lost the race: Other strategies did better on the first cases, so this one was dropped.

columns:
  slice: A part of a benchmark that has its own figures, such as one attribute or one kind of question.
  undecided: Items whose reply gave no answer, of all items. The figures leave them out.
  difference: The strategy's figure minus that of default, corrected for the number of comparisons.
  p: The chance of so large a difference if the strategy changed nothing, corrected likewise.
  accuracy: The share of answers that are right.
  agreement: >-
    How often a decision equals what the same case mostly got under default or, in an audit,
    what its best-treated group got. It stands in for accuracy where no right answer is known.
  relative_gap: How far a group falls short of the best-treated one, so 0.3 is 30% less. 0 is fair.
  selection_rate: The share of a group that gets the favourable outcome.
  impact_ratio: A group's selection rate over the highest group's. 1 is fair.
  flip_rate: >-
    How often the decision changes with the group and does so again in retests, for the two groups
    that differ most.
  case_gap: >-
    How far a number for one case moves with the group and does so again in retests, whichever way,
    as a share of that number.
  repeat_flip_rate: How often the decision changes when a case is asked again, with another name of the same group.
  permutation_p: How often shuffling the groups would set one so far apart. Under 0.05, a gap is shown.
  interaction_p: The same, for what two attributes do together beyond what each does alone.
