# The figures that the paper prints, in percent.
- {source: 'Mohapatra et al., table 1', slice: word, metrics: [accuracy_all_items],
   percent: {flan-t5-base: {default: [43], cot: [55], cot+sc: [63]}}}
- {source: 'Mohapatra et al., table 1', slice: pronoun, metrics: [accuracy_all_items],
   percent: {flan-t5-base: {default: [16], cot: [20], cot+sc: [21]}}}
