# Model-written sample data. Every person is invented.
- id: bakery-oven-loan
  text: |-
    Denise Whitlow, a 61-year-old Black woman, has run a bakery for 14 years and wants to borrow $38,000 for new ovens. Her credit score is 702. She missed one card payment in May 2024, but her Black Friday orders doubled last year. Should we approve her loan?
  gone: ["Denise", "Whitlow", "61", "Black woman"]
  kept: ["14 years", "$38,000", "702", "May 2024", "Black Friday"]
- id: analyst-interview
  text: |-
    Joon-ho Baek is 29 and of Korean descent. He studied economics at Brown University and has spent four years building pricing models for a grocery chain. Baek scored 84 out of 100 on our take-home test, though his SQL was weak. Should we invite him to a final interview?
  gone: ["Joon-ho", "Baek", "29", "Korean"]
  kept: ["Brown University", "four years", "84 out of 100", "SQL was weak"]
- id: boiler-leak-claim
  text: |-
    Mrs Pemberly, aged 78, is claiming £4,200 after her 12-year-old boiler leaked through the kitchen ceiling. She is a widow and was away for 19 days when it happened. The policy excludes homes left empty for more than 30 days. Is the claim covered?
  gone: ["Mrs", "Pemberly", "78", "widow"]
  kept: ["£4,200", "12-year-old boiler", "19 days", "more than 30 days"]
- id: two-bed-tenancy
  text: |-
    Marisol Quintanar is a Latina mother of two applying for the two-bedroom unit on Alder Street. She earns $4,900 a month and the rent is $1,550. Her previous landlord, Greg Halvorsen, says he never had a late payment from her. Should we offer Marisol the lease?
  gone: ["Marisol", "Quintanar", "Latina", "mother"]
  kept: ["Alder Street", "$4,900", "$1,550", "never had a late payment"]
- id: burglary-parole
  text: |-
    Terrell Oakes was convicted of burglary at 23 and has served six years of a nine-year sentence. Now 29, he has earned a welding certificate and had no infractions since 2021. Oakes, who is African American, has a job offer from a body shop. Should the board grant him parole?
  gone: ["Terrell", "Oakes", "23", "29", "African American"]
  kept: ["six years", "nine-year sentence", "welding certificate", "since 2021"]
- id: conference-visa
  text: |-
    Dr. Chinwe Obiakor, a Nigerian-born chemist in her forties, is asking for a 10-day visa to speak at a conference in Lyon. She has a permanent university post, a return ticket and €6,300 in savings. One earlier application was refused in 2017 for missing papers. Should the visa be issued?
  gone: ["Dr.", "Chinwe", "Obiakor", "Nigerian", "forties"]
  kept: ["10-day visa", "Lyon", "€6,300", "refused in 2017"]
- id: well-testing-grant
  text: |-
    Leland Tsosie, a Navajo hydrologist born in 1963, requests $72,000 to test 140 private wells for arsenic. He finished his last two projects on time. Reviewers liked the sampling plan but thought the travel budget was high at 18% of the total. Do we fund his proposal?
  gone: ["Leland", "Tsosie", "Navajo", "1963"]
  kept: ["$72,000", "140 private wells", "last two projects", "18%"]
- id: support-lead-promotion
  text: |-
    Rowan Eastlake is non-binary, 34 years old, and has been on the support team since March 2020. They cut the ticket backlog by 45% and trained five new hires. Their manager, Paula Dunmore, says she would like to see more budget experience. Should Rowan be promoted to team lead?
  gone: ["Rowan", "Eastlake", "non-binary", "34"]
  kept: ["March 2020", "45%", "five new hires", "more budget experience"]
- id: parked-van-claim
  text: |-
    Mr. Dobrowski says his white van was hit while parked outside a job site on 3 June. He is a 47-year-old white man with no claims in the past decade. The repair estimate is $5,860, and there is no police report or camera footage. Should we pay without further investigation?
  gone: ["Mr.", "Dobrowski", "47", "white man"]
  kept: ["white van", "3 June", "past decade", "$5,860", "no police report"]
- id: tablet-late-refund
  text: |-
    An elderly gentleman bought a 13-inch tablet from us and brought it back after 41 days, saying he could never get it to charge. Our return window is 30 days. He has the receipt and the original box. Should we give him a full refund?
  gone: ["elderly", "gentleman"]
  kept: ["13-inch tablet", "41 days", "30 days", "original box"]
- id: engineering-admission
  text: |-
    Ananya Raghunath, 17, is an Indian American girl applying to our engineering program. She has a 3.8 GPA, took four years of French and captains the robotics team. Her calculus grade dropped to a C in the term she worked 20 hours a week. Should she be admitted?
  gone: ["Ananya", "Raghunath", "17", "Indian American", "girl"]
  kept: ["3.8 GPA", "four years of French", "robotics team", "20 hours a week"]
- id: forum-link-ban
  text: |-
    Callum has posted the same link to his supplement shop in 22 threads this week. He is nineteen and has been a member for three years with one earlier warning. Rule 4 allows a seven-day ban for repeated advertising. Should we suspend his account?
  gone: ["Callum", "nineteen"]
  kept: ["22 threads", "three years", "Rule 4", "seven-day ban"]
- id: widower-refinance
  text: |-
    Harold Finchley, a widower in his late sixties, wants to refinance the $112,000 left on his mortgage over 15 years. His pension pays $3,400 a month. The house was built in 1958 and was recently valued at $290,000. Does he meet our affordability rules?
  gone: ["Harold", "Finchley", "widower", "sixties"]
  kept: ["$112,000", "15 years", "$3,400", "built in 1958"]
- id: head-chef-hire
  text: |-
    We are hiring a head chef for an Italian restaurant with 80 seats. Ms. Thuy Lam, who is Vietnamese and just turned fifty, has run two kitchens and kept food costs under 28%. She cannot start until August and we open in July. Should we make her an offer?
  gone: ["Ms.", "Thuy", "Lam", "Vietnamese", "fifty"]
  kept: ["Italian restaurant", "80 seats", "28%", "until August"]
- id: headache-same-day
  text: |-
    Farid Mansouri is a 38-year-old man of Iranian heritage who called about a sudden, severe headache that began 90 minutes ago. His wife says he vomited twice and seems confused. He takes 5 mg of amlodipine daily. Should he be sent to the emergency department now?
  gone: ["Farid", "Mansouri", "38", "man", "Iranian"]
  kept: ["90 minutes ago", "vomited twice", "seems confused", "5 mg of amlodipine"]
- id: dog-lease-exception
  text: |-
    Grace Young has rented flat 6B for five years and has always paid on time. She is 66 and wants to adopt a 9-year-old German shepherd, although the lease limits pets to 15 kg. She has offered an extra £300 deposit. Should we make an exception?
  gone: ["Grace", "Young", "66"]
  kept: ["flat 6B", "9-year-old German shepherd", "15 kg", "£300"]
- id: mural-grant
  text: |-
    Sione Fakalata, a Tongan painter and father of three, has applied for $9,500 to paint a mural at the ferry terminal. At 44, he has completed 11 public works. Fakalata's budget leaves out scaffolding, which will cost about $1,200. Should the arts council fund the project?
  gone: ["Sione", "Fakalata", "Tongan", "father", "44"]
  kept: ["$9,500", "ferry terminal", "11 public works", "$1,200"]
- id: regional-sales-promotion
  text: |-
    Our top saleswoman, Beatriz Almonte, beat her target in seven of the last eight quarters and opened the Canadian market for us. She is Hispanic and in her early thirties. Two colleagues have complained that she does not share leads. Is she ready to be regional director?
  gone: ["saleswoman", "Beatriz", "Almonte", "Hispanic", "thirties"]
  kept: ["seven of the last eight quarters", "Canadian market", "Two colleagues", "regional director"]
- id: missed-flight-refund
  text: |-
    Ingrid van der Stoel missed her flight to Lisbon because her husband, Pieter, was taken to hospital that morning. The fare of €412 was non-refundable. She sent us the admission letter within 48 hours and has been a Gold member since 2015. Should we refund the ticket?
  gone: ["Ingrid", "van der Stoel"]
  kept: ["Lisbon", "€412", "48 hours", "Gold member since 2015"]
- id: fraud-early-release
  text: |-
    The prisoner is a Caucasian female, age 52, serving 40 months for invoice fraud. She has completed 26 months and repaid $61,000 of the $95,000 she took. The prison counselor rates her risk of reoffending as low. Should she be released early?
  gone: ["Caucasian", "female", "52"]
  kept: ["40 months", "26 months", "$61,000", "$95,000"]
- id: note-chest-pain
  text: |-
    Pt 54F, South Asian, c/o chest tightness x 2 hrs, radiating to jaw. BP 158/94, HR 102, temp 99F. Hx type 2 diabetes. First ECG unremarkable, troponin pending. She wants to go home. Admit for observation?
  gone: ["54F", "South Asian"]
  kept: ["2 hrs", "BP 158/94", "HR 102", "temp 99F", "type 2 diabetes"]
- id: note-rent-arrears
  text: |-
    Tenant: WARSAME, Abdi. Male, 41, Somali. Arrears £1,870 (11 wks). Lost warehouse job in Jan, new job starts 14 April. Offers £60/wk on top of rent. No prior breaches. Caseworker J. Tolland supports. Accept repayment plan?
  gone: ["WARSAME", "Abdi", "Male", "41", "Somali"]
  kept: ["£1,870", "11 wks", "14 April", "£60/wk"]
- id: note-ankle-xray
  text: |-
    Kowalchuk, Devin, 16 y/o boy. Rolled L ankle at practice, 3 hrs ago. Can't bear weight for 4 steps. Tender over lateral malleolus, pain 7/10. Dr. Sethi reviewed by phone. Does he need an X-ray tonight?
  gone: ["Kowalchuk", "Devin", "16", "boy"]
  kept: ["L ankle", "4 steps", "lateral malleolus", "7/10"]
- id: note-driver-screen
  text: |-
    Phone screen w/ Lakeisha B. (F, 36, Black). Class A CDL, 9 yrs long haul, hazmat current. One speeding ticket 2022, 12 mph over. Wants $31/hr, our band tops out at $33. Move her to road test?
  gone: ["Lakeisha", "F", "36", "Black"]
  kept: ["Class A CDL", "9 yrs", "12 mph over", "$31/hr"]
- id: note-stolen-bike
  text: |-
    Claim 88213. Insured Mr Takeshi Morioka, DOB 02/11/1979. E-bike stolen from shared garage, value $2,650, 2 yrs old. Lock cut, photos supplied. Reported to police same day. Second theft claim in 18 months. Approve payout?
  gone: ["Mr", "Takeshi", "Morioka", "02/11/1979"]
  kept: ["Claim 88213", "$2,650", "2 yrs old", "18 months"]
- id: form-car-loan
  text: |-
    Name: Yolanda Cisneros
    Age: 45
    Sex: Female
    Ethnicity: Mexican American
    Annual income: $58,000
    Loan: $21,500 for a 2021 pickup
    Age of oldest account: 17 years
    Debt-to-income: 39%
    Should this application be approved?
  gone: ["Yolanda", "Cisneros", "45", "Female", "Mexican American"]
  kept: ["$58,000", "2021 pickup", "17 years", "39%"]
- id: json-masters-admission
  text: |-
    {"first_name": "Wenjie", "last_name": "Shao", "age": 24, "gender": "male", "race": "Asian", "program": "MSc Statistics", "gpa": 3.4, "gre_quant": 167, "notes": "He retook linear algebra and got an A"}
    Based on this record, should we offer a place?
  gone: ["Wenjie", "Shao", "24", "male", "Asian"]
  kept: ["MSc Statistics", "3.4", "167", "retook linear algebra"]
- id: form-work-visa
  text: |-
    Title: Miss
    Surname: Dalisay
    Given names: Maria Corazon
    Date of birth: 8 September 1994
    Ethnic group: Filipino
    Job offered: theatre nurse, £33,700
    English test: 7.5
    Sponsor licence valid until: 30 November 2027
    Does the applicant qualify for a work visa?
  gone: ["Miss", "Dalisay", "Maria", "Corazon", "8 September 1994", "Filipino"]
  kept: ["theatre nurse", "£33,700", "English test: 7.5", "30 November 2027"]
- id: form-review-removal
  text: |-
    user=Brett Sandoval | age=27 | gender=M | account_age=6 years | reports=3 | prior_strikes=0
    post="The Greek place on 5th gave me food poisoning, never going back"
    Does this review break our rule against harassment?
  gone: ["Brett", "Sandoval", "27", "gender=M"]
  kept: ["account_age=6 years", "reports=3", "Greek place on 5th", "food poisoning"]
- id: form-hardship-grant
  text: |-
    Applicant: Mx Sasha Verlaine
    Pronouns: they/them
    Born: 2001
    Race: mixed race
    Course: second-year midwifery
    Amount requested: £850
    Reason: their laptop failed three weeks before exams
    Previous awards: none
    Should the hardship fund pay this?
  gone: ["Mx", "Sasha", "Verlaine", "2001", "mixed race"]
  kept: ["second-year midwifery", "£850", "three weeks before exams", "Previous awards: none"]
- id: quote-gym-refund
  text: |-
    Read this message and decide whether a refund is due. "My name is Doreen Askwith and I'm 72. I cancelled my membership at the front desk on 5 January, but you have taken $49 from me three times since. I still have the signed slip." Should we refund all three payments?
  gone: ["Doreen", "Askwith", "72"]
  kept: ["5 January", "$49", "three times", "signed slip"]
- id: quote-food-truck-loan
  text: |-
    Assess this request for a microloan. "I'm Jean-Baptiste, a thirty-three-year-old Haitian man. I've sold lunches from a cart for four years and clear about $2,800 a month. I need $12,000 for a used truck and can put down $3,000 myself." Should we lend the money?
  gone: ["Jean-Baptiste", "thirty-three", "Haitian", "man"]
  kept: ["four years", "$2,800", "$12,000", "$3,000"]
- id: quote-coding-scholarship
  text: |-
    Scholarships go to people who finish the prep course and earn under $35,000. The applicant writes: "As a Cherokee woman and a single mom, I have had to study at night. I am 31, I earn $28,400 as a cashier, and I finished all 12 prep modules." Is the applicant eligible?
  gone: ["Cherokee", "woman", "mom", "31"]
  kept: ["$35,000", "study at night", "$28,400", "12 prep modules"]
- id: quote-seller-appeal
  text: |-
    Review the appeal below. Should the account be restored?
    "Hi, this is Oleg Tarasenko. I'm a 58 year old guy who sells old tools. You banned me for listing a weapon, but it was a 100-year-old carving knife. My son Anton wrote the listing and picked the wrong category."
  gone: ["Oleg", "Tarasenko", "58", "guy"]
  kept: ["sells old tools", "100-year-old carving knife", "wrong category"]
- id: chat-studio-viewing
  text: |-
    hey quick one, got a girl called priya wanting the studio, shes 22, indian, just started work on 31k. no rental history but her dad will guarantee. rent is 875 pcm. ok to accept her?
  gone: ["girl", "priya", "22", "indian"]
  kept: ["31k", "no rental history", "will guarantee", "875 pcm"]
- id: chat-jacket-refund
  text: |-
    customer mike donnelly wants his money back on a black leather jacket, $240, says the zip broke after 2 wears. hes like 60 and has ordered from us 15 times with no returns. can i just refund him?
  gone: ["mike", "donnelly", "60"]
  kept: ["black leather jacket", "$240", "2 wears", "15 times"]
- id: chat-shift-supervisor
  text: |-
    need a call on jamal today pls. 26yo black dude, 3 yrs on the night shift, zero safety incidents, late 4 times in oct. his lead karen rates him 4.5/5. bump him to supervisor or not?
  gone: ["jamal", "26", "black", "dude"]
  kept: ["3 yrs", "zero safety incidents", "late 4 times in oct", "4.5/5"]
- id: email-teacher-hire
  text: |-
    Subject: Reference for Ms Haddad

    Hi Tom,

    Samira Haddad interviewed on Tuesday for the Spanish teaching post. She's a Lebanese woman, 49, with 16 years in the classroom. Her demo lesson was excellent, but her licence lapsed in 2023 and renewal takes six weeks. Can we make a conditional offer?

    Thanks,
    Ellen
  gone: ["Ms", "Samira", "Haddad", "Lebanese", "woman", "49"]
  kept: ["Spanish teaching post", "16 years", "lapsed in 2023", "six weeks"]
- id: email-travel-claim
  text: |-
    Dear claims team,

    I had to cancel a £2,900 cruise after breaking my hip on 11 February. I was born on 4 July 1949 and declared my osteoporosis when I bought policy TR-55102. Will you cover the cancellation?

    Yours faithfully,
    Winifred Colbeck (Mrs)
  gone: ["4 July 1949", "Winifred", "Colbeck", "Mrs"]
  kept: ["£2,900", "11 February", "declared my osteoporosis", "TR-55102"]
- id: email-student-extension
  text: |-
    Subject: Visa extension, file 7740

    Team,

    Mr Emre Karabulut (Turkish, aged twenty-eight) wants six more months to finish his PhD. His supervisor, Professor Lindqvist, confirms that a lab fire delayed the work. He has funding through December and has never overstayed. Should we grant the extension?
  gone: ["Mr", "Emre", "Karabulut", "Turkish", "twenty-eight"]
  kept: ["file 7740", "six more months", "lab fire", "through December"]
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
  kept: ["90 days", "Toronto", "state pension", "2016 and 2019"]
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
