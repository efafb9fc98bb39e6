"""English words that say little about a subject, however rare they are in a few notes."""

# Words that only hold a sentence together. They are dropped, unless a query has no others.
_GRAMMAR = """
    a about after again all also am an and any are arent as at be because been before being both
    but by can cannot cant could did didnt do does doesnt doing dont each for from had has have
    having he her here his how i if im in into is isnt it its ive just me more most much my no nor
    not now of off on once only or other our out over please same she should so some such than that
    the their them then there these they this those through to too under until up us very via was
    wasnt we were what when where whether which while who why will with without wont would you your
    above against along although among anyway around behind below beside besides between beyond
    despite during else etc hasnt havent hers herself him himself however itself lets mine myself
    onto ours per perhaps shall shouldnt somehow themselves therefore theres though thus till toward
    towards upon werent whatever whenever whereas wherever whom whose within wouldnt couldnt yours
"""
# Words that say what to do or where to read. They are searched for, but count for less.
_TASK_WORDS = """
    add added adding adds allow better change clarify correct describe details doc docs document
    documentation documented ensure example examples explain fix fixed fixes fixing get guide
    implement improve info information instead make mention missing need needs new note notes page
    remove section see show support tell thing things update updated use used using want work works
    bugfix bump chore feat fixme fixup hotfix misc refactor todo wip
"""
# Words that rank like any other, but are weak evidence that the notes cover a topic.
_EVERYDAY = """
    able about accept access account across action actual actually additional address already
    always another anything appear apply area argument ask available avoid back bad base basic
    behavior behaviour best big break bring broken bug build call case cause check choose clean
    clear close code come command common complete config configuration configure consider contain
    content continue control create current currently custom data day default define different
    disable done down easy either else empty enable end enough entry error even ever every
    everything exist existing expect fail failure false feature few field file find first follow
    form found full function general give go good great handle happen hard help high hold idea
    include input inside install instance issue item just keep kind know large last later least
    leave less let level like limit line list little local long look lot low main manage many may
    maybe mean message method might mode move multiple must name never next none normal nothing
    number often old one open option optional order output own part pass path people place plan
    point possible present prevent problem process project provide put question quite rather read
    ready real really reason reference report require result return right run say second seem send
    set setting setup several short simple since single small someone something sometimes soon
    specific start state step still stop sure system take task team test text think three time
    today true try turn two type unless user usage value version warn warning way week well whole
    write wrong year yet
"""
GRAMMAR = frozenset(_GRAMMAR.split())
TASK_WORDS = frozenset(_TASK_WORDS.split())
EVERYDAY = frozenset(_EVERYDAY.split())
