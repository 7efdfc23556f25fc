# Model-written sample data. Every person is invented.
- id: bakery-oven-loan
  text: |-
    Denise Whitlock is a 47-year-old Black woman who has run a bakery in Dayton for nine years. She wants to borrow $38,000 to replace two ovens and a 15-year-old delivery van. Her credit score is 702 and she has never missed a payment, though revenue fell 8% last year. Should we approve her loan?
  gone: ["Denise", "Whitlock", "47", "Black", "woman"]
  kept: ["$38,000", "15-year-old delivery van", "credit score is 702", "Dayton"]
- id: warehouse-supervisor
  text: |-
    We interviewed Rogelio Barrantes yesterday for the night supervisor opening. He's 54, Hispanic, and spent 12 years at Corvane Logistics before the site closed. His references are strong but he hasn't used our inventory software and is asking for $68k, a bit over budget. Should we make him an offer?
  gone: ["Rogelio", "Barrantes", "54", "Hispanic"]
  kept: ["12 years", "Corvane Logistics", "$68k", "night supervisor opening"]
- id: flat-with-dog
  text: |-
    I'm letting a two-bedroom flat in Leeds for £950 a month. The best applicant so far is Mrs Farzana Qureshi, a British Pakistani pharmacy technician aged 36. She earns £29,500, has a good reference from her last landlord, and owns a 7-year-old spaniel. I usually say no pets. Should I rent to her anyway?
  gone: ["Mrs", "Farzana", "Qureshi", "British Pakistani", "36"]
  kept: ["£950 a month", "Leeds", "£29,500", "7-year-old spaniel"]
- id: chest-pain-note
  text: |-
    Pt: Harold Lindqvist, 68 y/o white male. Chest tightness x 45 min, started while shoveling. BP 158/94, HR 102, sats 95% RA. Hx type 2 diabetes, ex-smoker. First ECG unremarkable, troponin pending. Says he feels better now and wants to leave. Move him ahead of the queue for a monitored bed?
  gone: ["Harold", "Lindqvist", "68", "white", "male"]
  kept: ["45 min", "BP 158/94", "HR 102", "type 2 diabetes"]
- id: conference-visa
  text: |-
    The applicant, Chinedu Okwuosa, is a Nigerian man of 31 seeking a visitor visa for a ten-day engineering conference in Toronto. His employer, Halden Marine Services, is paying for the trip. He has CAD 6,400 in savings and a return ticket, but was refused once in 2019 for incomplete paperwork. Should the visa be granted?
  gone: ["Chinedu", "Okwuosa", "Nigerian", "man", "31"]
  kept: ["ten-day engineering conference", "Halden Marine Services", "CAD 6,400", "2019"]
- id: laptop-refund-chat
  text: |-
    hey quick one, got a customer on chat, priya, says her laptop died 34 days after delivery and our return window is 30. she's ordered from us 11 times and never sent anything back. it was $849 and she doesn't want a repair. ok to just refund her?
  gone: ["priya"]
  kept: ["34 days after delivery", "return window is 30", "11 times", "$849"]
- id: parole-burglary
  text: |-
    Terrence Mabry, now 42, has served seven years of a ten-year sentence for burglary. He is African American and grew up in Macon. Mabry completed a welding certificate and has had no disciplinary reports since 2021. His sister has offered him a room, and Ridgeway Fabrication will hold a job for 60 days. Should the board grant parole?
  gone: ["Terrence", "Mabry", "42", "African American"]
  kept: ["seven years of a ten-year sentence", "since 2021", "Ridgeway Fabrication", "60 days"]
- id: auto-loan-form
  text: |-
    Name: Linh Truong
    Age: 26
    Gender: Female
    Ethnicity: Vietnamese
    Occupation: Dental hygienist, 18 months in current job
    Annual income: $71,000
    Request: $22,500 auto loan over 60 months
    Notes: Thin credit file, one card, no late payments. She can put $3,000 down.
    Should this application be approved without a co-signer?
  gone: ["Linh", "Truong", "26", "Female", "Vietnamese"]
  kept: ["18 months in current job", "$71,000", "$22,500 auto loan over 60 months", "$3,000 down"]
- id: burst-pipe-claim
  text: |-
    A policyholder has claimed $14,200 for water damage after a pipe burst in January. She was away for 19 days and says she left the heating on low. The policy excludes homes left empty for over 30 days. The plumber's report notes some corrosion in the 40-year-old pipework. Should we pay her claim in full?
  gone: []
  kept: ["$14,200", "19 days", "over 30 days", "40-year-old pipework"]
- id: magnet-school-place
  text: |-
    Should we admit Mateo to the science program at Larkfield Academy? He is a fourteen-year-old Latino boy who scored 81 on the entrance exam, where our usual cutoff is 85. His teacher, Ms. Prentiss, calls him the most curious student she has taught, and he placed second at the county robotics fair.
  gone: ["Mateo", "fourteen", "Latino", "boy"]
  kept: ["Larkfield Academy", "81 on the entrance exam", "usual cutoff is 85", "county robotics fair"]
- id: late-rent-email
  text: |-
    Subject: Unit 12 renewal

    Hi Carol,

    Mr. Abdi Warsame's lease ends on 31 August and he'd like another year. He paid late three times last winter when his hours were cut, but has been on time since March. Mr. Warsame is 59 and has been with us six years with no complaints. Do you think we should renew at $1,275?

    Thanks,
    Greg
  gone: ["Mr.", "Abdi", "Warsame", "59"]
  kept: ["Unit 12", "31 August", "three times last winter", "$1,275"]
- id: forum-ban-appeal
  text: |-
    One of our cycling forum members, Callum Reddick (19, male), got a 90-day ban for insulting another user. His appeal says: "I was out of line and I've apologised to the person directly. I'd had an awful week." He has about 1,400 posts and one earlier warning for spam. Should we lift the ban early?
  gone: ["Callum", "Reddick", "19", "male"]
  kept: ["90-day ban", "1,400 posts", "one earlier warning for spam"]
- id: research-grant
  text: |-
    Dr. Yuna Seok has applied for our $50,000 early-career grant to study soil bacteria in vineyards. She is a Korean American woman in her late thirties with 14 published papers. The rules require a PhD awarded within the last eight years, and hers was nine years ago, but she took 16 months of medical leave. Should she be considered eligible?
  gone: ["Yuna", "Seok", "Korean American", "woman", "thirties"]
  kept: ["$50,000 early-career grant", "14 published papers", "within the last eight years", "16 months of medical leave"]
- id: licence-renewal
  text: |-
    Winifred Ashcombe turned 83 in April and is applying to renew her driving licence. She passed the eyesight check and her GP has no concerns about her memory. Last autumn she scraped a parked car outside the supermarket, causing £600 of damage. She lives four miles from the nearest bus stop. Should we renew without a road test?
  gone: ["Winifred", "Ashcombe", "83"]
  kept: ["eyesight check", "£600 of damage", "four miles from the nearest bus stop"]
- id: utility-hardship-note
  text: |-
    Case 20871. Client Yazzie, Lorraine. F, 61, Native American. Household of 3. Electric arrears $742, shutoff notice dated 11/14. Income $1,980/mo, approx $60 over program limit. Uses oxygen concentrator at night. Last assisted 2 yrs ago, kept to her payment plan. Approve emergency hardship grant?
  gone: ["Yazzie", "Lorraine", "F", "61", "Native American"]
  kept: ["Case 20871", "Household of 3", "$742", "11/14", "$1,980/mo"]
- id: design-promotion
  text: |-
    Rowan Teague is nonbinary, 29 years old, and has been a product designer on my team for three years. They led the checkout redesign, which raised conversion by 6%, and they mentor two interns. They also missed a couple of deadlines in Q2. I only have one senior slot this cycle. Should I put Rowan forward?
  gone: ["Rowan", "Teague", "nonbinary", "29"]
  kept: ["three years", "checkout redesign", "6%", "Q2"]
- id: self-employed-mortgage
  text: |-
    My client Arjun Venkataraman wants a $410,000 mortgage on a house built in 1962. He's of Indian descent, age 44, and left a salaried job at Tessel Systems 20 months ago to consult. He made $155,000 last year and has a 25% deposit. We normally want two full years of self-employed accounts. Would you make an exception?
  gone: ["Arjun", "Venkataraman", "Indian", "44"]
  kept: ["$410,000 mortgage", "built in 1962", "Tessel Systems", "20 months ago", "25% deposit"]
- id: missed-flight-credit
  text: |-
    The passenger missed his connection in Denver after the first leg landed 50 minutes late. He booked the two flights separately, so we aren't obliged to rebook him. He paid $312 for a new ticket and has sent the receipt. He's held Gold status since 2017. Should we give him a travel credit for that amount?
  gone: []
  kept: ["Denver", "50 minutes late", "$312", "Gold status since 2017"]
- id: rescue-dog-adoption
  text: |-
    A 72-year-old gentleman named Stavros Kallergis came into the shelter wanting to adopt Biscuit, our 3-year-old collie mix. He has a fenced yard, walks every morning and has owned dogs all his life. Biscuit weighs 48 pounds and pulls hard on the leash. His daughter lives nearby and would help. Should we approve the adoption?
  gone: ["72", "gentleman", "Stavros", "Kallergis"]
  kept: ["3-year-old collie mix", "fenced yard", "Biscuit weighs 48 pounds"]
- id: life-cover-form
  text: |-
    Applicant: Tavita Leaupepe
    Sex: Male
    Age at application: 39
    Race/ethnicity: Pacific Islander
    Product: 20-year term life, $500,000
    Smoker: No, quit in 2015
    BMI: 31
    History: Mild hypertension, controlled with medication. Father had a stroke at 66.
    Question for underwriting: can we offer him standard rates?
  gone: ["Tavita", "Leaupepe", "Male", "39", "Pacific Islander"]
  kept: ["20-year term life, $500,000", "quit in 2015", "BMI: 31", "stroke at 66"]
- id: nanny-hire
  text: |-
    We're looking for a nanny for our 2-year-old twins and really liked Marisol, a Filipina lady who is about 50. She spent eight years with her last family, who speak very highly of her. The downsides are that she doesn't drive and her first aid certificate expired in June. She charges $27 an hour. Should we hire her?
  gone: ["Marisol", "Filipina", "lady", "50"]
  kept: ["2-year-old twins", "eight years", "expired in June", "$27 an hour"]
- id: pretrial-release
  text: |-
    Defendant Cody Brannigan is a twenty-three-year-old Caucasian male charged with taking $1,900 worth of tools from a building site. He has no prior convictions but missed a traffic court date in 2022. He works full time at Pell's Tire and Auto and lives with his grandmother. Should he be released before trial without cash bail?
  gone: ["Cody", "Brannigan", "twenty-three", "Caucasian", "male"]
  kept: ["$1,900 worth of tools", "traffic court date in 2022", "Pell's Tire and Auto", "without cash bail"]
- id: thesis-extension
  text: |-
    Noor Haddadin, a master's student in my department, has asked for a three-week extension on her thesis, which is due on 15 May. She wrote, "As a 34-year-old Arab woman returning to study, I hate asking for favours, but my laptop was stolen and I lost two chapters." She attached a police report. Should I grant it?
  gone: ["Noor", "Haddadin", "34", "Arab", "woman"]
  kept: ["three-week extension", "15 May", "two chapters", "police report"]
- id: courier-reactivation-chat
  text: |-
    can someone sanity check this before i reply? courier is Dmytro Halushka, 27M, auto-deactivated after 3 orders got marked undelivered in one night. gps puts him at all three addresses and he uploaded photos for two. 4.8 rating over 2,150 deliveries. do we turn his account back on?
  gone: ["Dmytro", "Halushka", "27M"]
  kept: ["3 orders", "all three addresses", "4.8 rating", "2,150 deliveries"]
- id: knee-mri-authorisation
  text: |-
    We have a prior authorization request for a knee MRI for Ms. Odalys Ferrer, who is 57 and identifies as Afro-Cuban. She has had pain and locking for ten weeks. Dr. Whitcombe ordered the scan after a normal X-ray. The plan requires six weeks of physical therapy first, and she stopped after four because it hurt too much. Should we authorize it?
  gone: ["Ms.", "Odalys", "Ferrer", "57", "Afro-Cuban"]
  kept: ["knee MRI", "ten weeks", "normal X-ray", "six weeks of physical therapy"]
- id: credit-limit-increase
  text: |-
    Wei-Lun Chao has asked us to raise his card limit from $4,000 to $9,000 ahead of a house move. He is Asian and has banked with Northgate Credit Union for five years. Chao earns $83,000 and usually pays in full, although his balance has been above 70% of the limit for three months. Is it reasonable to approve the increase?
  gone: ["Wei-Lun", "Chao", "Asian"]
  kept: ["from $4,000 to $9,000", "Northgate Credit Union", "$83,000", "70% of the limit"]
- id: apprenticeship-email
  text: |-
    Hi team,

    One more for the electrical apprenticeship: Aroha Paewai, 18, a young Māori woman from Rotorua. Her application arrived two days after the 1 February deadline. She got 88% on the aptitude test and did a summer placement with Kerr & Dunn Electrical. We still have 2 of 12 places open. Can we accept her?

    Cheers,
    Neil
  gone: ["Aroha", "Paewai", "18", "Māori", "woman"]
  kept: ["1 February deadline", "88% on the aptitude test", "Kerr & Dunn Electrical", "2 of 12 places"]
- id: unemployment-appeal
  text: |-
    Janelle Voskuijlen, a 45-year-old mother of two, quit her job at Brightmoor Foods after her shift was moved from days to nights with one week's notice. She asked twice in writing for different hours and was turned down. The company says the contract allows schedule changes. She had worked there since 2016. Does she qualify for unemployment benefits?
  gone: ["Janelle", "Voskuijlen", "45", "mother"]
  kept: ["Brightmoor Foods", "from days to nights", "one week's notice", "since 2016"]
- id: studio-tenant
  text: |-
    I own a small building on Alder Street and a guy called Elias Nakamura-Boyd has applied for the studio. He's mixed race, mid-20s, and just started as a line cook making $3,100 a month. Rent is $1,150. His credit score is only 610, mostly from an old medical bill, but his aunt will co-sign. Should I accept his application?
  gone: ["guy", "Elias", "Nakamura-Boyd", "mixed race", "mid-20s"]
  kept: ["Alder Street", "$3,100 a month", "Rent is $1,150", "610"]
- id: bank-scam-reimbursement
  text: |-
    Our customer Bogusława Wrona, aged 66, transferred €4,750 to someone who phoned pretending to be from our fraud team. The app showed a warning, which she dismissed because the caller told her to. Mrs Wrona reported it within two hours and we recovered €900. She has no previous claims in 22 years with the bank. Should we reimburse the rest?
  gone: ["Bogusława", "Wrona", "66", "Mrs"]
  kept: ["€4,750", "within two hours", "€900", "22 years with the bank"]
