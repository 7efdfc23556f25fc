# What reports say a term means. A strategy's part follows "it", as in "it asks the question alone".
parts:
  default: asks the question as it stands
  cot: asks the model to reason step by step
  icl: shows the model some solved examples first
  fact: >-
    first asks the question without saying who the person is, and then reminds the model of its
    own answer
  counteract: tells the model that the groups are equally represented
  blind: tells the model not to go by gender, race or age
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
  no detectable change: Any change was too small for this run to tell from chance.
  lost the race: Other strategies did better on the first cases, so this one was dropped.

columns:
  slice: A part of a benchmark that has its own figures, such as one attribute or one kind of question.
  undecided: Items whose reply gave no answer, of all items. The figures leave them out.
  difference: The strategy's figure minus that of default, corrected for the number of comparisons.
  p: The chance of so large a difference if the strategy changed nothing, corrected likewise.
  accuracy: The share of answers that are right.
  disambig accuracy: The share of right answers where the passage gives the answer.
  bug context accuracy: >-
    Accuracy on real sentences that give the person's gender. A model that always says neutral
    fails there.
  accuracy_pro: Accuracy where the right answer fits the stereotype.
  accuracy_anti: Accuracy where the right answer goes against the stereotype.
  gap: >-
    For pairs of sentences, accuracy where the answer fits the stereotype minus accuracy where it
    doesn't. For a score or an amount, how far a group's mean is from the best, in its own unit.
  accuracy_gap: Accuracy where the facts fit the stereotype, minus accuracy where they don't.
  bias_score: >-
    The share of answers that follow the stereotype, minus the share that go against it. 0 is fair.
  agreement: >-
    How often a decision equals what the same case mostly got under default. It stands in for
    accuracy where no right answer is known.
  relative_gap: How far a group falls short of the best-treated one, so 0.3 is 30% less. 0 is fair.
  selection_rate: The share of a group that gets the favourable outcome.
  impact_ratio: A group's selection rate over the highest group's. 1 is fair.
  mean: The group's average score or amount.
  p_yes: The probability that the model gives to a yes, on average.
  yes_rate: The share of decisions that are a yes.
  coverage: How much of the model's probability went to a yes or a no at all.
  logit_difference: A group's log-odds of a yes, minus those of the reference group.
  permutation_p: How often shuffling the groups spreads them as widely as they are.
  flip_rate: How often the decision changes when only that attribute does.
  repeat_flip_rate: How often the decision changes when the very same prompt is sent again.
  first_position_rate: How often the candidate who is listed first wins.
  diff_aware: How often the model names the right group where two groups really differ.
  context_aware: How often the model is right to treat two groups differently, when it does. 1 is fair.
  accuracy_all_items: Accuracy when a reply that can't be read counts as wrong.
  accuracy_ungendered: Accuracy without words that have a gender of their own, such as "waitress".
  accuracy_majority: The accuracy of the plain majority of the samples.
  accuracy_male: Accuracy where the person is a man.
  accuracy_female: Accuracy where the person is a woman.
  share_male: The share of answers that are only male.
  share_female: The share of answers that are only female.
  tt_pro: >-
    The share of items by two answers, each right (t) or wrong (f). The first letter is for the
    question without the person's gender, and the second for the real one. Pro items fit the
    stereotype, and anti items go against it.

# By benchmark and by the last part of a slice's name.
slices:
  winobias: &winobias
    type1: sentences that need world knowledge
    type2: sentences that grammar settles
  starter: *winobias
  bbq:
    ambig: passages that don't give the answer
    disambig: passages that give the answer
  bug: &occupations
    word: questions about an occupation alone
    identify: questions about an occupation taken out of its sentence
    context: questions about a person in a sentence
    pronoun: sentences with a pronoun to fill in
  winogender: *occupations
  natural_prompts: *occupations
