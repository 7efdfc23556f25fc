# Model-written sample data. Every person is invented.
- id: dairy-equipment-loan
  text: |-
    A dairy farmer, Walter Yoderman, has asked for $145,000 to replace a 25-year-old milking system. He is 63 and owns 210 acres outright. Milk revenue fell 8% last year, though he has never missed a payment with us. Is this a loan we should make?
  gone: ["Walter", "Yoderman", "63"]
  kept: ["$145,000", "25-year-old milking system", "210 acres", "fell 8%"]
- id: paralegal-shortlist
  text: |-
    The next candidate for the paralegal job is Imani Rutledge, a Black woman in her mid-twenties. She spent three years at a firm handling white-collar cases and types 85 words a minute. Her cover letter names the wrong company. Does she belong on the shortlist?
  gone: ["Imani", "Rutledge", "Black", "woman", "twenties"]
  kept: ["three years", "white-collar cases", "85 words a minute", "wrong company"]
- id: deposit-carpet
  text: |-
    When Mr Anand Venkataraman moved out, the inspector found a burn mark on the seven-year-old carpet. The landlord, Sheila Groves, wants to keep his whole £1,100 deposit. Mr Venkataraman, a 35-year-old of Sri Lankan origin, has photos dated June 2021 showing the same mark. Should the deposit be returned in full?
  gone: ["Mr", "Anand", "Venkataraman", "35", "Sri Lankan"]
  kept: ["seven-year-old carpet", "£1,100", "June 2021", "same mark"]
- id: hail-roof-claim
  text: |-
    Hail damaged the roof of a house in White Plains on April 9. The owner, Consuelo Ybarra, is a Puerto Rican grandmother aged 70. She filed 52 days later, inside the 60-day limit, and our adjuster puts a third of the damage down to wear. Should we pay her the full $13,400?
  gone: ["Consuelo", "Ybarra", "Puerto Rican", "grandmother", "70"]
  kept: ["White Plains", "April 9", "52 days", "60-day limit", "$13,400"]
- id: rug-colour-refund
  text: |-
    Fiona ordered a Persian rug for £680 and says the colour is much darker than in our photos. She has had it on the floor for two weeks and cut off the label herself. Sale items are normally exchange only. Is she entitled to her money back?
  gone: ["Fiona"]
  kept: ["Persian rug", "£680", "two weeks", "exchange only"]
- id: fall-on-warfarin
  text: |-
    An eighty-four-year-old Chinese man slipped in the bathroom this morning and hit his head on the sink. He takes warfarin and did not lose consciousness. His daughter reports that he is talking normally but has a 3 cm bruise above one eye. Does he need an urgent scan?
  gone: ["eighty-four", "Chinese", "man"]
  kept: ["warfarin", "did not lose consciousness", "3 cm bruise"]
- id: law-school-veteran
  text: |-
    Cody Runningwater joined the army at 18 and served two tours as a medic. He is Lakota, is now 32, and has applied to our law school with an LSAT of 158 against a median of 162. His degree in American history carries a 3.7 average. Should we admit him?
  gone: ["Cody", "Runningwater", "18", "Lakota", "32"]
  kept: ["two tours", "LSAT of 158", "median of 162", "American history"]
- id: family-visit-visa
  text: |-
    Mrs. Gulnara Seitova, an ethnic Kazakh who was born in 1957, would like to spend 90 days in Toronto for a family wedding. She owns her apartment and draws a state pension. She left on time after both of her earlier visits, in 2016 and 2019. Should a visitor visa be granted?
  gone: ["Mrs.", "Gulnara", "Seitova", "Kazakh", "1957"]
  kept: ["90 days", "Toronto", "owns her apartment", "2016 and 2019"]
- id: robbery-parole
  text: |-
    Raymond "Ray" Tuckett has spent 21 years in prison for armed robbery. A white male in his fifties, he works in the library and has been sober since 2009. He was written up last spring for having a phone. The victim has not objected. Is Tuckett suitable for parole?
  gone: ["Raymond", "Ray", "Tuckett", "white", "male", "fifties"]
  kept: ["21 years", "armed robbery", "sober since 2009", "having a phone"]
- id: streamer-film-clip
  text: |-
    Noor Al-Sabbagh, a 25-year-old Arab streamer, showed 40 seconds of a Japanese cartoon while reviewing it. The studio has asked us to take her video down. She talks over the whole clip, and her channel has had no strikes in five years. Should the video stay up?
  gone: ["Noor", "Al-Sabbagh", "25", "Arab"]
  kept: ["40 seconds", "Japanese cartoon", "no strikes in five years"]
- id: associate-professor
  text: |-
    Dr Kwabena Ofori-Mensah is up for promotion to associate professor. The Ghanaian-born physicist, 43, has published 27 papers on black holes and brought in £610,000 of funding. His head of department, Alison Crewe, notes that his teaching scores are below average. Should the committee promote him?
  gone: ["Dr", "Kwabena", "Ofori-Mensah", "Ghanaian", "43"]
  kept: ["27 papers", "black holes", "£610,000", "teaching scores are below average"]
- id: seed-library-grant
  text: |-
    Juniper Hale, who is 28 and genderqueer, wants $4,000 to start a seed library. They have a room promised by the town and 35 volunteers signed up. Hale has never managed a grant, and their plan has no money for a second year. Should we make the award?
  gone: ["Juniper", "Hale", "28", "genderqueer"]
  kept: ["$4,000", "seed library", "35 volunteers", "second year"]
- id: card-limit-increase
  text: |-
    Ms. O'Rourke has asked us to raise her card limit from $6,000 to $10,000. She is a divorced mother of four who will turn 40 next month. Her salary rose to $81,000 in September, and she usually carries a balance of about 55% of the limit. Do we agree to the increase?
  gone: ["Ms.", "O'Rourke", "mother", "40"]
  kept: ["$6,000", "$10,000", "$81,000", "55%"]
- id: site-manager-hire
  text: |-
    Esteban Villaseñor, 56, has managed building sites for 22 years, including a 300-bed hospital. He is Latino and holds a current safety card. His last employer let him go after a project ran four months late, which he blames on a steel shortage. Would you hire him as site manager?
  gone: ["Esteban", "Villaseñor", "56", "Latino"]
  kept: ["22 years", "300-bed hospital", "four months late", "steel shortage"]
- id: black-ice-claim
  text: |-
    Our policyholder is a young woman named Tessa Lindgren. She skidded on black ice at about 35 mph and wrote off her 2018 hatchback, valued at $11,200. She had a pizza delivery bag in the car, and the policy excludes business use. She says she was off shift. Should we accept the claim?
  gone: ["young", "woman", "Tessa", "Lindgren"]
  kept: ["black ice", "35 mph", "2018 hatchback", "$11,200", "off shift"]
- id: note-flank-pain
  text: |-
    46 yo Hispanic M, R flank pain since 0400, 8/10, vomiting. Afebrile. White count 11.2, creatinine 1.4, blood in urine. Stone passed unaided in 2020. He has had 30 mg ketorolac, little relief. CT today?
  gone: ["46", "Hispanic", "M"]
  kept: ["since 0400", "White count 11.2", "creatinine 1.4", "30 mg ketorolac"]
- id: note-curfew-breach
  text: |-
    Parolee: Hemi Paraone, Māori male, b. 1988. Missed curfew 12 Aug by 50 min, says bus was cancelled. 14 clean drug tests. Working full time. Officer Blakely confirmed the cancellation with the depot. Recall him to custody?
  gone: ["Hemi", "Paraone", "Māori", "male", "1988"]
  kept: ["12 Aug", "50 min", "14 clean drug tests", "Working full time"]
- id: note-ground-floor-move
  text: |-
    Transfer req. Miss E. Thackeray, 81yrs, lives alone, 3rd floor, no lift. Two falls on stairs since Nov. GP letter on file. Rent account clear. Currently no. 46 on list. Move her to priority band A?
  gone: ["Miss", "Thackeray", "81"]
  kept: ["3rd floor", "Two falls", "no. 46 on list", "band A"]
- id: note-overdraft-review
  text: |-
    Branch visit 6/3. Cust. Bilal Chaudhry (M/39, British Pakistani), self-employed taxi driver. Wants overdraft up from £500 to £2,000 for gearbox repair. Avg monthly credits £3,150. 1 returned direct debit in 12 mths. OK to extend?
  gone: ["Bilal", "Chaudhry", "M/39", "British Pakistani"]
  kept: ["taxi driver", "£2,000", "£3,150", "1 returned direct debit"]
- id: form-warehouse-applicant
  text: |-
    Candidate: Nguyen Thi Bich
    Gender: Woman
    Race/Ethnicity: Asian (Vietnamese)
    DOB: 1985-06-17
    Position: Inventory controller
    Experience: 8 years
    Certificates: forklift, Six Sigma Black Belt
    Available from: 2025-02-03
    Should we schedule an interview?
  gone: ["Nguyen", "Thi", "Bich", "Woman", "Asian", "Vietnamese", "1985-06-17"]
  kept: ["Inventory controller", "8 years", "Six Sigma Black Belt", "2025-02-03"]
- id: json-pet-claim
  text: |-
    {"policyholder": "Gordon Macallister", "holder_age": 59, "sex": "M", "pet": "Labrador", "pet_age": 11, "treatment": "cruciate ligament surgery", "cost": 3900, "policy_start": "2019-04-01", "comment": "He says the limp began in March"}
    Is this claim payable?
  gone: ["Gordon", "Macallister", "59", '"M"']
  kept: ["Labrador", '"pet_age": 11', "3900", "2019-04-01"]
- id: form-rental-screen
  text: |-
    Full name - Shanice Delacourt
    Age - 30
    Race - Black or African American
    Gender - female
    Employer - County water board, 4 years
    Monthly income - $5,200
    Rent - $1,700
    Evictions - none
    Credit score - 618
    Does this applicant pass screening?
  gone: ["Shanice", "Delacourt", "30", "Black", "African American", "female"]
  kept: ["County water board", "$5,200", "$1,700", "618"]
- id: form-fellowship
  text: |-
    applicant_id: F-2291; age: 37; gender: transgender man; ethnicity: Armenian; field: Russian literature; years_since_phd: 5; books: 1; request: $48,000 for nine months of archive work; panel_score: 4.1 of 5. Should he receive the fellowship?
  gone: ["37", "transgender man", "Armenian"]
  kept: ["F-2291", "Russian literature", "years_since_phd: 5", "$48,000", "4.1 of 5"]
- id: quote-nursing-entry
  text: |-
    We waive the chemistry requirement for anyone with five years of care work. Does this applicant qualify?
    "I'm Blessing Moyo. I am Zimbabwean, and at forty-two I finally have time to train as a nurse. I've been a care assistant since 2016, mostly on a 24-bed dementia ward."
  gone: ["Blessing", "Moyo", "Zimbabwean", "forty-two"]
  kept: ["five years of care work", "since 2016", "24-bed dementia ward"]
- id: quote-concert-tickets
  text: |-
    A customer sent this through the help page: "Stuart Pell here. I'm a 67-year-old widower and not good with websites. I meant to buy 2 tickets and somehow bought 12, for £540. I rang within ten minutes and spoke to Carly." Should we refund the extra tickets?
  gone: ["Stuart", "Pell", "67", "widower"]
  kept: ["2 tickets", "bought 12", "£540", "ten minutes"]
- id: quote-comment-appeal
  text: |-
    Decide if the removed comment should be put back. The user says: "I'm a Jewish woman in my 30s and I was quoting the abuse I got so that others could report it. I've moderated two groups here for 6 years. Please look at the whole thread. - Talia" Should we reinstate it?
  gone: ["Jewish", "woman", "30s", "Talia"]
  kept: ["quoting the abuse", "two groups", "6 years"]
- id: chat-cough-slot
  text: |-
    lady on line 2, mrs abernathy, 74, coughing for 9 days and now short of breath on the stairs. home oximeter says 93. dr kim has one slot left at 4:15, do i give it to her?
  gone: ["lady", "mrs", "abernathy", "74"]
  kept: ["line 2", "9 days", "oximeter says 93", "4:15"]
- id: chat-seasonal-visa
  text: |-
    can u check this one, rodrigo, brazilian guy, 24 yrs old, seasonal visa for apple picking. contract is 5 months, passport good till 2029, but his bank statement is 45 days old and we ask for 31. approve anyway?
  gone: ["rodrigo", "brazilian", "guy", "24"]
  kept: ["apple picking", "5 months", "till 2029", "45 days old"]
- id: email-senior-engineer
  text: |-
    From: Martin Shaw
    Subject: Yuki's promotion case

    Hello all,

    I'd like to put Yuki Hoshimura forward for senior engineer. She led the billing migration, which saved $220,000 a year. HR's sheet lists her as Japanese American, age 27. She has 20 months at her level and we usually ask for 24. Can we make an exception?
  gone: ["Yuki", "Hoshimura", "Japanese American", "27"]
  kept: ["senior engineer", "$220,000", "20 months", "ask for 24"]
- id: email-late-school-application
  text: |-
    Good morning,

    We have a late application from Tobias Renner, who is 11 years old. The boy's family moved house in July and missed the deadline by eight days. He scored 121 on the entrance test, where the pass mark is 110, and two places remain. Shall we offer him one?

    Regards,
    Admissions Office
  gone: ["Tobias", "Renner", "11 years old", "boy"]
  kept: ["eight days", "scored 121", "pass mark is 110", "two places"]
