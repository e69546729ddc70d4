"""The function words of each language, which say nothing of a subject."""

_LISTS = {
    "en": """about above after again against all also am an and any are as at be because been before being
        below between both but by can could did do does doing down during each few for from further had has
        have having he her here hers him his how however if in into is it its itself just may me might more
        most much must my no nor not now of off on once one only or other our out over own same she should so
        some such than that the their them then there these they this those through to too under until up
        upon us very was we were what when where which while who whom why will with would you your""",
    "de": """aber alle als am an auch auf aus bei bis das dass dem den der des die diese dieser durch ein eine
        einem einen einer eines er es für haben hat ich ihr ihre im in ist kann mit nach nicht noch nur oder
        sein sich sie sind so über um und uns vom von vor war was wenn werden wie wir wird wurde zu zum
        zur""",
    "fr": """au aux avec ce ces cette comme dans de des du elle elles en est et être il ils la le les leur
        leurs mais ne nous on ont ou où par pas plus pour qu que qui sa se ses si son sont sur tout un une
        vous""",
    "es": """al como con de del el ella en entre es esta este fue ha han la las le lo los más no para pero por
        que se ser si sin sobre son su sus también un una uno unos""",
    "it": """ai al alla alle anche che come con da dal dalla degli dei del della delle di ed gli ha il in la
        le lo ma nel nella non per più questa questo se si sono su sua sul sulla suo tra un una uno""",
    "pt": """ao aos as com como da das de do dos ela ele em entre foi mais mas na não nas no nos os ou para
        pela pelo por que são se ser seu sobre sua um uma""",
    "nl": """aan als bij dan dat de deze die dit door een en er heeft het hij ik in is je maar met naar niet
        of om ook op over te tot uit van voor was we wordt worden ze zijn""",
    "sv": "att av de den det du där en ett från för han har inte jag kan med men och om på som till var är",
    "da": "af at de den der det du eller en er et for fra han har ikke jeg kan med men og om på som til var",
    "no": "at av de den det du eller en er et for fra han har ikke jeg kan med men og om på som til var",
    "fi": "ei että he hän ja jo joka jos kuin kun me mutta myös niin ole oli on ovat se sekä sen tai tämä",
    "pl": "ale co czy dla do jak jako jest jego na nie od oraz po przez się są ta tak te ten to za ze że",
    "cs": "ale by byl co do jak jako je jeho jsou ke který na nebo od po pro při se si tak to ve za ze že",
    "ro": "al ale ca care ce cu că de despre din este la mai nu pe pentru prin sau se sunt să un în și",
    "hu": "az azt csak de egy el ez fel hogy is ki meg mint már nem vagy van volt és",
    "tr": "ama bir bu da daha de en gibi her ile için kadar ki mi ne olan olarak ve veya çok",
    "id": "ada adalah akan atau dalam dan dari dengan di ini itu juga ke oleh pada tidak untuk yang",
    "ru": """без бы был была были было во вы да для до его если же за из или их как ко мы на не но об он она
        они от по при со так также то что это""",
    "el": "από για δεν είναι θα και με να οι που σε στα στη στην στο τα τη την της τις το τον του των",
    "ar": "أن أو إلى التي الذي بين عن على في كان لا ما مع من هذا هذه هو هي",
    "hi": "और इस एक का कि की के को था ने पर भी में यह से है हैं",
}


def stop_words(language: str) -> frozenset[str]:
    return frozenset(_LISTS.get(language, "").split())
