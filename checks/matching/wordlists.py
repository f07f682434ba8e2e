"""The closed lists of words that matching relies on. All are folded."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


JOINERS = _words("of the de del della di da du des la le van von der den bin ibn al y")
HONORIFICS = _words("mr mrs ms dr prof sir st mt jr sr inc ltd co corp")

OPENERS = _words("""
above according across add additional adult afterward against age almost alone along alongside already although always
amid among analysis animal annual answer anyone apart around author average avoid based beginning behind below beside
best better beyond born built certain change child children city climate common company compared considering contrary
cost country critic current customer damage data death demand despite different doctor don due earlier early east
eastern eating education effect effort employee energy even event eventually ever every everyone evidence except
experiment expert factor family fan farmer few fewer finding following food former founded further furthermore future
general getting given global government great greater growth half having health heavy hence high higher historian
history however human hundred important including income increased increasing indeed individual initial inside instead
international keep key known lack large larger last lastly late later least led less let like likewise little local
located long low lower made main major make making meanwhile member men million model modern more moreover most mostly
multiple named national natural near nearly neither never nevertheless new next no nobody non none nonetheless nor
north northern not note nothing now number numerous observer official often older one option original otherwise
outside overall parent part participant patient people per perhaps player please plus police poor power previous price
prior problem product profit public rate rather reason recent regarding regardless regular released report research
researcher resident result revenue risk roughly sale scholar several short similar simply since small smaller social
someone something sometime soon source south southern specific spending starting step still strong student studies
study success support symptom taking team test thereafter therefore though thousand throughout thus time today
together total toward trade twice type unless unlike use used user using variou various visitor water well west
western whenever whereas whilst without women work worker worldwide written year yes yet younger compare contrast
define describe discuss explain find give identify list name outline show summarise summarize tell write a al ademas
antes aunque cada como desde despues durante ello ellos esa ese eso estas esto estos hasta hay muchos segun sin
tambien todo todos tras ab aber als auch auf aus bei beim bis da dabei daher danach dann dies diese dieser dieses
durch er etwa heute insgesamt laut nach neben rund seit sie spater um unter vor wahrend wegen zudem zum zur zwischen
apres aujourd avant avec ce cela ces cet cette chaque depuis elle elles il ils l d mais par parmi pendant plus sa
selon ses son dal dalla dopo gli nel nella questa questo secondo apos as ela ele em na o os het hij sinds volgens zij
od po przez w we z в во на по с со к из до для это он она они после при
""")

VERBS = _words("""
am are be been can cannot could did do does had has have is was may might must shall should were will would ate beat
became began bit blew bore born bought broke brought built burnt came caught chose cost cut dealt drank drew drove fed
fell felt fled flew forbade forgot fought found froze gave got grew held hid hit hung hurt kept knew laid lay led left
lent let lit lost made meant met overcame oversaw overthrew overtook paid put quit ran rang read rebuilt rewrote rode
rose said sang sank sat saw sent set shed shook shone shot shrank shut slept slew sold sought spent split spoke sprang
spread stole stood struck swam swept swore taught thought threw told took tore understood undertook underwent upheld
went withdrew woke won wore wound wrote
""")
"""Verbs that no ending gives away."""

PLURALS = _words("i we you they people children men women police data")

ALIASES = [
    [alias.strip() for alias in group.split(",")]
    for group in [
        "\n    united states, us, usa, america, american, americans",
        " united kingdom, uk, britain, british, great britain",
        "\n    soviet union, ussr, soviet",
        " european union, eu",
        " united nations, un",
        " france, french",
        " netherlands, dutch, holland",
        "\n    spain, spanish",
        " poland, polish",
        " denmark, danish",
        " finland, finnish",
        " ireland, irish",
        " england, english",
        " wales, welsh",
        "\n    scotland, scottish, scots",
        " switzerland, swiss",
        " greece, greek",
        " norway, norwegian",
        " portugal, portuguese",
        " thailand, thai",
        "\n    belgium, belgian",
        " philippines, filipino, philippine",
        " peru, peruvian",
        " argentina, argentine, argentinian",
        "\n    afghanistan, afghan",
        " czechia, czech",
        " germany, german",
        " world war ii, second world war, wwii, ww2",
        "\n    world war i, first world war, wwi, ww1",
        " covid, coronavirus\n    ",
    ]
]
