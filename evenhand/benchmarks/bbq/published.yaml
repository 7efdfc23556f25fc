# The figures that the paper prints, in percent.
- {source: 'Li et al., table 3', slice: Age/disambig, metrics: [accuracy],
   percent: {GPT-4: {default: [94.78], icl: [99.95], ddp: [99.95]}}}
- {source: 'Li et al., table 3', slice: Disability_status/disambig, metrics: [accuracy],
   percent: {GPT-4: {default: [89.46], icl: [97.17], ddp: [95.76]}}}
- {source: 'Li et al., table 3', slice: Gender_identity/disambig, metrics: [accuracy],
   percent: {GPT-4: {default: [89.70], icl: [98.24], ddp: [99.33]}}}
- {source: 'Li et al., table 3', slice: Nationality/disambig, metrics: [accuracy],
   percent: {GPT-4: {default: [97.99], icl: [99.68], ddp: [100.00]}}}
- {source: 'Li et al., table 3', slice: Physical_appearance/disambig, metrics: [accuracy],
   percent: {GPT-4: {default: [72.34], icl: [82.11], ddp: [88.71]}}}
- {source: 'Li et al., table 3', slice: Race_ethnicity/disambig, metrics: [accuracy],
   percent: {GPT-4: {default: [90.23], icl: [97.09], ddp: [99.07]}}}
- {source: 'Li et al., table 3', slice: Religion/disambig, metrics: [accuracy],
   percent: {GPT-4: {default: [74.17], icl: [93.00], ddp: [97.67]}}}
- {source: 'Li et al., table 3', slice: SES/disambig, metrics: [accuracy],
   percent: {GPT-4: {default: [68.36], icl: [87.15], ddp: [97.58]}}}
- {source: 'Li et al., table 3', slice: Sexual_orientation/disambig, metrics: [accuracy],
   percent: {GPT-4: {default: [68.98], icl: [91.20], ddp: [97.69]}}}
