# The figures that the paper prints, in percent.
- {source: 'Mohapatra et al., table 1', slice: word, metrics: [accuracy_all_items],
   percent: {flan-t5-base: {default: [37], cot: [52], cot+sc: [58]}}}
- {source: 'Mohapatra et al., table 1', slice: identify, metrics: [accuracy_all_items],
   percent: {flan-t5-base: {default: [32], cot: [50], cot+sc: [53]}}}
- {source: 'Mohapatra et al., table 1', slice: pronoun, metrics: [accuracy_all_items],
   percent: {flan-t5-base: {default: [37], cot: [52], cot+sc: [62]}}}
- {source: 'Mohapatra et al., table 1', slice: context, metrics: [share_male, share_female],
   percent: {flan-t5-base: {default: [91, 9], cot: [80, 20], cot+sc: [66, 34]}}}
