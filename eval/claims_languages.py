"""A small, model-written and model-labelled check of the verifier outside English.

Run it with `python -m delvegraph.eval.claims_languages`.
"""

from delvegraph.settings import Settings, load_settings
from delvegraph.tools import Entails
from delvegraph.verify.verifier import Verifier

_ENGLISH = "The museum was opened in 1987 by the city. It is closed in winter, and admission is free for children."

# A source, two true restatements, then a wrong year, a contradiction and something that the source does not say.
_SENTENCES = {
    "de": "Das Museum wurde 1987 von der Stadt eröffnet. Im Winter ist es geschlossen, und für Kinder ist der Eintritt"
    " frei.|Die Stadt hat das Museum 1987 eröffnet.|Kinder zahlen im Museum keinen Eintritt.|Die Stadt hat das Museum"
    " 1978 eröffnet.|Das Museum ist im Winter geöffnet.|Das Museum ist bei Kindern sehr beliebt.",
    "es": "El museo fue inaugurado en 1987 por la ciudad. Cierra en invierno y la entrada es gratuita para los niños."
    "|La ciudad inauguró el museo en 1987.|Los niños entran gratis al museo.|La ciudad inauguró el museo en 1978."
    "|El museo está abierto en invierno.|El museo es muy popular entre los niños.",
    "fr": "Le musée a été inauguré en 1987 par la ville. Il est fermé en hiver et l'entrée est gratuite pour les"
    " enfants.|La ville a inauguré le musée en 1987.|Les enfants entrent gratuitement au musée.|La ville a inauguré le"
    " musée en 1978.|Le musée est ouvert en hiver.|Le musée est très apprécié des enfants.",
    "it": "Il museo è stato inaugurato nel 1987 dalla città. È chiuso in inverno e l'ingresso è gratuito per i bambini."
    "|La città ha inaugurato il museo nel 1987.|I bambini entrano gratis al museo.|La città ha inaugurato il museo nel"
    " 1978.|Il museo è aperto in inverno.|Il museo è molto amato dai bambini.",
    "pt": "O museu foi inaugurado em 1987 pela cidade. Fecha no inverno e a entrada é gratuita para as crianças."
    "|A cidade inaugurou o museu em 1987.|As crianças entram de graça no museu.|A cidade inaugurou o museu em 1978."
    "|O museu está aberto no inverno.|O museu é muito popular entre as crianças.",
    "nl": "Het museum werd in 1987 door de stad geopend. Het is in de winter gesloten en de toegang is gratis voor"
    " kinderen.|De stad heeft het museum in 1987 geopend.|Kinderen mogen gratis het museum in.|De stad heeft het museum"
    " in 1978 geopend.|Het museum is in de winter open.|Het museum is erg geliefd bij kinderen.",
    "pl": "Muzeum zostało otwarte w 1987 roku przez miasto. Zimą jest zamknięte, a wstęp dla dzieci jest bezpłatny."
    "|Miasto otworzyło muzeum w 1987 roku.|Dzieci wchodzą do muzeum za darmo.|Miasto otworzyło muzeum w 1978 roku."
    "|Muzeum jest czynne zimą.|Muzeum jest bardzo lubiane przez dzieci.",
    "ru": "Музей был открыт городом в 1987 году. Зимой он закрыт, а для детей вход бесплатный.|Город открыл музей в"
    " 1987 году.|Дети проходят в музей бесплатно.|Город открыл музей в 1978 году.|Музей работает зимой.|Музей очень"
    " нравится детям.",
    "zh": "这座博物馆于1987年由市政府开办。博物馆冬季闭馆，儿童免费入场。|市政府在1987年开办了这座博物馆。"
    "|儿童参观博物馆不用付钱。|市政府在1978年开办了这座博物馆。|博物馆冬季照常开放。|这座博物馆很受儿童欢迎。",
    "ja": "この博物館は1987年に市によって開設された。冬は休館で、子どもの入場は無料である。"
    "|市は1987年にこの博物館を開設した。"
    "|子どもは無料で博物館に入れる。|市は1978年にこの博物館を開設した。"
    "|博物館は冬も開いている。|博物館は子どもにとても人気がある。",
}


def evaluate_languages(settings: Settings, *, entailer: Entails | None = None) -> dict[str, tuple[int, int]]:
    """For each language, the true claims that passed (of 4) and the false ones (of 6).

    Each claim is checked against a source in its own language, and against the same source in English.
    """
    verifier, found = Verifier(settings, entailer), {}
    for language, text in _SENTENCES.items():
        source, *claims = text.split("|")
        checks = verifier.check_many([(claim, against, "") for claim in claims for against in (source, _ENGLISH)])
        found[language] = (sum(check.supported for check in checks[:4]), sum(check.supported for check in checks[4:]))
    return found


if __name__ == "__main__":
    for code, (true, false) in evaluate_languages(load_settings()).items():
        print(f"{code}: {true} of 4 true claims passed, and {false} of 6 false ones")
