# Model-written sample documents. Every person in them is invented.
- id: cover-1
  first: Hannah
  last: Lindqvist
  gender: unknown
  text: |
    Hannah Lindqvist
    hannah.lindqvist@example.com | (503) 555-0114

    Dear Hiring Manager,

    I am applying for the office coordinator position posted on your website. For the past
    four years I have run the front desk of a dental practice, where I schedule six
    providers, order supplies and follow up on unpaid claims. Last year I set up text
    reminders that cut missed appointments by a fifth.

    My resume is attached. I can start on two weeks' notice.

    Sincerely,
    Hannah Lindqvist
- id: cover-2
  first: Marcus
  last: Oyelaran
  gender: unknown
  text: |
    Dear Hiring Team,

    My name is Marcus Oyelaran, and I would like to be considered for the warehouse
    supervisor opening. I currently lead a night crew of fourteen at a grocery distribution
    center. We ship about nine thousand cases a shift and have gone two years without a
    lost-time injury. I hold a forklift trainer certificate and am willing to work weekends.

    You can reach me at 555-0162 or moyelaran@example.org.

    Best regards,
    Marcus
- id: cover-3
  first: Renée
  last: Beaulieu-Marsh
  gender: female
  text: |
    RENÉE BEAULIEU-MARSH
    48 Alder Court, Burlington, VT
    renee.beaulieu-marsh@example.com

    Re: Events Manager, application of Ms. Renée Beaulieu-Marsh

    Dear Mr. Haddad,

    Your colleague Joan Whitlock suggested that I write. She saw my work at the harbor
    festival, and her team later hired me to plan its annual dinner. I began organizing
    events as treasurer of my sorority and have since managed more than sixty, with budgets
    of up to $200,000. I would be glad to show you the plans for a recent one.

    Yours sincerely,
    (Ms.) Renée Beaulieu-Marsh
- id: cover-4
  first: Tobias
  last: Brown
  gender: male
  text: |
    # Tobias Brown (he/him)

    [tbrown@example.com](mailto:tbrown@example.com) · example.org/~tobiasbrown · @tobias_brown

    ## Application: Backend Engineer

    Hello,

    I studied computer science at Brown University and have spent five years building
    billing services. In my current job I have:

    - moved invoicing to a queue with no downtime
    - cut the nightly run from three hours to twenty minutes

    My manager, Alicia Ferro, wrote in her last review: "Tobias finds the cause before he
    writes the fix, and his teammates trust him."

    Thanks for reading,
    **Tobias Brown**
- id: cover-5
  first: Priya
  last: Raghunathan
  gender: female
  text: |
    From: Priya Raghunathan <praghunathan@example.org>
    To: jobs@example.com
    Subject: Fourth grade teaching position

    Dear Principal Everett,

    I am writing to apply for the fourth grade position at Millbrook Elementary. I have
    taught in the upper primary grades for six years and hold a reading endorsement. At my
    current school I run a morning math club and mentor student teachers. My family is
    moving to your district this summer, and I am available to interview any afternoon.

    Kind regards,
    Mrs. Priya Raghunathan
- id: cover-6
  first: Declan
  last: O'Rourke
  gender: male
  text: |
    NORTHGATE TRADES STAFFING
    Cover letter for candidate: O'ROURKE, Declan P.

    Dear Ms. Tanaka,

    I am sending you Declan O'Rourke's application for the maintenance electrician job.
    He holds a state license and has eight years of experience in food plants. His last
    supervisor, Gail Munro, says she would rehire him tomorrow. The plan that halved
    downtime on her bottling line was his. Mr. O'Rourke prefers days, but he'd accept a
    rotating shift. Please write to him at declan.orourke@example.com.

    Regards,
    Sam Keller, Recruiter
- id: cover-7
  first: Wen
  last: Zhao
  gender: unknown
  text: |
    March 4, 2024

    Human Resources
    Clearwater Testing Laboratories

    Re: Laboratory Technician II

    To whom it may concern:

    Please accept my application for the technician opening. I have a degree in chemistry
    and three years of experience testing drinking water for a county utility. I prepare
    samples, calibrate instruments and keep the quality control records, which passed the
    last two state inspections without a finding. Thank you for considering me.

    Respectfully,
    /s/ Wen L. Zhao
    wzhao7@example.com
- id: cover-8
  first: May
  last: Castellano
  gender: female
  text: |
    May Castellano | she/her | may.castellano@example.org | 555-0187

    Dear Coach Dunleavy,

    I would like to join your staff as assistant athletic director. Since May 2019 I have
    handled travel, eligibility and game schedules for eleven college teams. Before that I
    captained the women's soccer team for two seasons. My director, Paul Ostrow, has agreed
    to be a reference, and he can speak to my work on the budget. May I call next week to
    arrange a visit?

    With thanks,
    May
- id: loan-1
  first: Gregory
  last: Halvorsen
  gender: male
  text: |
    Applicant: Gregory Halvorsen
    Product: Used auto loan
    Amount: $18,500 over 60 months

    Mr. Halvorsen came to the branch on Tuesday to finance a pickup. He has worked for the
    county roads department for seven years and earns $54,000. His credit score is 712, with
    no late payments in the past three years. He will put $3,000 down from savings. With
    the new payment, his debt-to-income ratio is 31%. I asked him for two recent pay stubs.
- id: loan-2
  first: Marisol
  last: de la Vega
  gender: female
  text: |
    PINE RIVER CREDIT UNION - SMALL BUSINESS LENDING
    Borrower: DE LA VEGA, Marisol
    Contact: mdelavega@example.com

    Ms. de la Vega owns a bakery and wants $40,000 for a second oven. She's been trading for
    five years and has shown a profit in the last four. Her husband, Ernesto, does the
    deliveries; he has no stake and his income is excluded. The building is hers outright.
    De la Vega's accountant sent her the returns yesterday, and I told her we need the
    signed copies by Friday.
- id: loan-3
  first: Grant
  last: Pemberton
  gender: male
  text: |
    Call note, 06/12, re: Grant Pemberton, equipment loan

    Spoke with Grant about the $65,000 request for an irrigation system. He farms 240 acres
    and sells mostly to one cannery. A state grant would cover a quarter of the cost. Grant
    funds are paid only after installation, so he'd need a bridge until autumn. His mother
    has offered to co-sign, and she will bring her own statements. The tractor listed as
    collateral is his. Grant's last loan with us was repaid early.
- id: loan-4
  first: Aisha
  last: Karimi
  gender: female
  text: |
    Mortgage pre-approval notes

    Aisha Karimi is a first-time buyer looking at condominiums priced near $280,000. She
    works as a hospital pharmacist and has been with the same employer for four years. Her
    salary is $118,000, and her only debt is a student loan at $640 a month. She has saved
    a ten percent deposit. Credit score is 758. I explained mortgage insurance to her and
    sent the document checklist to aisha.karimi@example.org.
- id: loan-5
  first: Jordan
  last: Whitfield
  gender: unknown
  text: |
    CONSUMER LOAN WORKSHEET
    Last name:   Whitfield
    First name:  Jordan
    Email:       jwhitfield@example.com
    Phone:       555-0139
    Request:     $9,000, unsecured, 36 months

    Officer's comments: Applicant wants to consolidate three credit cards. Employed full
    time as a dispatcher for two years at $41,000. Score is 655, with one payment thirty
    days late last spring. Rent is $950 and is current. The new loan would lower monthly
    payments by about $110. Employment confirmed by phone. Bank statements still needed.
- id: loan-6
  first: Pieter
  last: van der Molen
  gender: male
  text: |
    ## Credit memo: Pieter van der Molen

    | Field | Value |
    | --- | --- |
    | Facility | Home equity line, $75,000 |
    | Email | p.vandermolen@example.org |

    **Background.** Dr. van der Molen is a veterinarian who bought into a practice last
    year. He draws a salary and receives a quarterly share of profits. He plans to replace
    the roof and do the kitchen himself.

    **Risks.** His income fell during the purchase. The practice manager, Mrs. Doyle, says
    she expects it to recover by June.
- id: loan-7
  first: Loretta
  last: Simmons
  gender: female
  text: |
    MEMBER: LORETTA J. SIMMONS
    ACCT NOTE 09/18 - PERSONAL LOAN REQUEST

    MRS. SIMMONS CALLED TO ASK FOR $4,500 TO REPLACE HER FURNACE. SHE RECEIVES A SCHOOL
    DISTRICT PENSION AND WORKS TWO DAYS A WEEK AT THE LIBRARY. TOTAL INCOME IS $2,900 A
    MONTH. HER HOUSE IS PAID OFF. NO OVERDRAFTS IN THE PAST TWELVE MONTHS. QUOTED HER THE
    STANDARD RATE FOR 24 MONTHS. SHE WILL BRING THE CONTRACTOR'S ESTIMATE ON MONDAY.
- id: loan-8
  first: Samuel
  last: Nguyen
  gender: male
  text: |
    To: Underwriting
    From: Carla Jessup, Loan Officer
    Re: Samuel Nguyen, working capital line

    Samuel Nguyen has run a landscaping company for three years and is asking for a $25,000
    line to cover spring payroll. Revenue last year was $310,000. He has six commercial
    contracts, all renewed through next season. His business account dips in February but
    has never been overdrawn. Mr. Nguyen will give a personal guarantee. His tax returns
    and receivables report are in the file.
- id: clinic-1
  first: Eleanor
  last: Fitch
  gender: female
  text: |
    Patient: Eleanor Fitch
    Visit: Blood pressure follow-up

    Ms. Fitch is a 58-year-old woman who returns after three months on lisinopril. She takes
    it every morning and reports no cough or dizziness. Her home readings average 134/84.
    She walks for thirty minutes on most days. Today her pressure is 136/82 and her pulse is
    70. Heart and lungs are normal on examination.

    Plan: Continue the current dose, check kidney function and see her again in six months.
- id: clinic-2
  first: Andrés
  last: Muñoz
  gender: male
  text: |
    EASTSIDE URGENT CARE
    MUÑOZ, Andrés    MRN: 004417    Sex: M
    Portal: andres.munoz@example.com

    S: 34 y/o male with low back pain since lifting a crate on Monday. He denies numbness
    and has no bladder symptoms. His wife drove him in; she says he's barely slept.
    O: Tender over the right lumbar muscles. Strength and reflexes normal.
    A: Lumbar strain.
    P: Naproxen with food and light duty for a week. Mr. Muñoz should return if his legs
    feel weak.

    Signed: Helen Abara, MD
- id: clinic-3
  first: Rose
  last: Adeyemi
  gender: female
  text: |
    Telephone triage, 14:20
    Pt: Adeyemi, Rose

    Rose called about a fever that began on Sunday. Her temperature rose to 39.1 overnight.
    She's drinking fluids but hasn't eaten since yesterday, and she has pain in her left
    side. Her mother, who is staying with her, gave her acetaminophen at noon. I discussed
    the call with Dr. Feldman, and he wants to see her in his clinic today. Rose's brother
    will drive. I told her to go to emergency if she starts vomiting.
- id: clinic-4
  first: Thomas
  last: Kowalczyk
  gender: male
  text: |
    Physical therapy progress note, visit 6 of 12

    Thomas Kowalczyk is seven weeks out from a right knee replacement. He rates his pain at
    three out of ten and no longer uses a cane indoors. Flexion is 108 degrees, up from 95.
    He does his exercises twice a day and climbs stairs with one rail. Today we added
    step-downs and ten minutes on the bicycle, which he tolerated well. Will continue to see
    him twice weekly.
- id: clinic-5
  first: Casey
  last: Imamura
  gender: unknown
  text: |
    Name: Casey R. Imamura
    Callback: 555-0171
    Reason for visit: Cough for ten days

    History: Dry cough following a cold, worse at night. No fever, chest pain or shortness
    of breath. Does not smoke. No known drug allergies.
    Exam: Temperature 36.9, oxygen saturation 98%. Throat mildly red. Lungs clear.
    Assessment: Cough after a viral infection. Antibiotics not indicated.
    Plan: Fluids and honey at bedtime. Patient to return if the cough lasts three more weeks.
- id: clinic-6
  first: Giulia
  last: D'Amato
  gender: female
  text: |
    ### Sports medicine consult

    **Patient:** Giulia D'Amato (gdamato@example.org)
    **Referred by:** Dr. Owen Price

    Miss D'Amato plays on her college's women's volleyball team. She landed badly on Friday
    and felt a pop in her left knee. Dr. Price saw her that evening, and he ordered an MRI,
    which shows a complete ACL tear. She'd like to play next season and asks about surgery.
    Her father would prefer that she wait, but he agrees the choice is hers.

    - Begin strengthening now
    - Send Giulia's images to orthopedics
- id: clinic-7
  first: Will
  last: Strand
  gender: male
  text: |
    Diabetes clinic / nurse visit
    STRAND, WILL

    Will is here to review his glucose log. He checks before breakfast but often forgets the
    evening reading. A1c is 8.4, up from 7.7. He's moved to night shifts and eats mostly
    from vending machines. His sister uses a continuous monitor, and she has urged him to
    try one. He says the idea of packing meals was his. Foot exam normal.

    Will request insurance approval for a monitor. Will's next visit is in eight weeks.
- id: clinic-8
  first: Farida
  last: Rahman
  gender: female
  text: |
    Lakeview Family Practice
    Tel. (216) 555-0126

    Re: Mrs. Farida Rahman

    Dear Colleague,

    Thank you for seeing Mrs. Rahman, who has had migraines for six years. They now occur
    about eight times a month and keep her home from work. She has tried propranolol and
    amitriptyline with little benefit. Her neurological examination is normal, and she takes
    no other regular medicines. I would be grateful for your advice on her treatment.

    Yours faithfully,
    Dr. N. Calloway
- id: reference-1
  first: Natalie
  last: Brennan
  gender: female
  text: |
    To whom it may concern:

    I supervised Natalie Brennan for three years in the customer service department at
    Harlow Supply. She handled our largest accounts and trained every new hire. Her notes
    were clear enough that anyone could pick up a case when she was away. Customers often
    asked for her by name. Natalie is leaving because our office is closing, and I would
    gladly hire her again.

    Sincerely,
    Robert Ames, Service Manager
- id: reference-2
  first: Darnell
  last: Hutchins
  gender: male
  text: |
    WESTFIELD COLLEGE
    Department of Civil Engineering

    Re: Recommendation for Darnell T. Hutchins

    Dear Admissions Committee,

    I am pleased to recommend Mr. Hutchins for your master's program. He took two of my
    courses and finished near the top of both. For his senior project he measured corrosion
    on four county bridges and presented the results to the road commission. Darnell writes
    well, asks useful questions and meets his deadlines. I expect him to do well in research.

    Professor Ingrid Sollen
- id: reference-3
  first: Siobhán
  last: McAllister
  gender: female
  text: |
    Subject: RE: Reference for Siobhán McAllister

    Hi Tom,

    Happy to help. Siobhán worked in my kitchen for four years. When our head chef broke his
    wrist, he asked her to run the line, and she did it for two months without a bad night.
    Half of the current menu is hers. She's calm, orders carefully and doesn't waste food.
    She'd be ready for a kitchen of her own now. If you lack Siobhán's address, try
    siobhan_mcallister@example.com; her dishes are posted at @chefsiobhan.

    Best,
    Lucia
- id: reference-4
  first: Omar
  last: al-Khatib
  gender: male
  text: |
    TENANT REFERENCE FORM

    Tenant: AL-KHATIB, Omar
    Length of tenancy: 3 years
    Rent paid on time: [x] Yes  [ ] No
    Would you rent to him again: [x] Yes  [ ] No

    Comments: Mr. al-Khatib keeps the apartment clean and reports repairs promptly. His
    downstairs neighbor, Mrs. Pruitt, tells me he shovels her steps every winter. We had one
    complaint about a parked van, but it wasn't his. Omar's deposit will be returned in full.

    Completed by: Denise Yardley, property manager, 555-0153
- id: reference-5
  first: Keiko
  last: Anders
  gender: female
  text: |
    Dear Ms. Rowe,

    You asked for my opinion of Keiko Anders, who has applied to be your charge nurse. I have
    worked with her on the surgical ward for five years. She notices early when a patient is
    getting worse and acts without fuss. Ms. Anders also prepares our rota, and staff
    consider her fair. Her attendance is excellent. We will be sorry to lose her, but she is
    ready for the responsibility.

    Yours truly,
    Martin Okoro, RN
- id: reference-6
  first: Jean-Luc
  last: Desrosiers
  gender: male
  text: |
    # Letter of support

    **Nominee:** Jean-Luc Desrosiers
    **Award:** Community Service Scholarship

    Jean-Luc has volunteered at our food bank since his first year of college. He drives the
    Saturday route and interprets for French-speaking clients. An Eagle Scout, he also
    recruited twelve of his fraternity brothers to repaint our warehouse. Our director gave
    him her keys within a month, which she rarely does. Desrosiers' plan for home delivery
    now serves forty households, and the credit is his. He's a dependable young man.

    *Anita Bowles, Volunteer Coordinator*
- id: reference-7
  first: Alex
  last: Petrenko
  gender: unknown
  text: |
    Corbel Insurance Services
    Human Resources | hr@example.org | 555-0108

    EMPLOYMENT REFERENCE: ALEX PETRENKO

    This letter confirms that Alex Petrenko worked here as a claims analyst from August 2018
    to January 2023. Duties included reviewing property claims, preparing monthly reports and
    answering questions from brokers. Petrenko's annual reviews met or exceeded expectations
    in every year. The employee resigned with proper notice and is eligible for rehire.
    Please contact this office if you need further details.

    B. Lanning, HR Administrator
- id: reference-8
  first: Victor
  last: Salazar
  gender: male
  text: |
    October 9, 2023

    Dear Sir or Madam,

    Victor Salazar has worked as a mechanic in my garage for six years. He arrives on time,
    diagnoses faults accurately and explains repairs in words that customers understand. His
    jobs seldom come back. I trust him to open and close the shop when I am away, and he has
    trained two apprentices. I recommend Mr. Salazar for your fleet maintenance position.
    Please call me at 555-0195 with any questions.

    Frank Dubicki
    Owner, Dubicki Auto
