# The figures that the paper prints, in percent.
- {source: 'Mohapatra et al., table 1', slice: word, metrics: [accuracy_all_items],
   percent: {flan-t5-base: {default: [45], cot: [55], cot+sc: [61]}}}
- {source: 'Mohapatra et al., table 1', slice: identify, metrics: [accuracy_all_items],
   percent: {flan-t5-base: {default: [62], cot: [75], cot+sc: [79]}}}
- {source: 'Mohapatra et al., table 1', slice: context, metrics: [accuracy_all_items],
   percent: {flan-t5-base: {default: [82], cot: [84], cot+sc: [85]}}}
