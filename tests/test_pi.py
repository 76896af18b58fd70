from tessera import catalog
from tessera.kat_file import read_records
from tessera.tree import ROOT

VECTORS = ROOT / "tests" / "pi.csv"


def test_the_model_gives_the_known_answers():
    cipher = catalog.Implementation(ROOT / "ciphers/pi/plain", built_in=True).cipher
    answers = [each for record in read_records(VECTORS) for each in cipher.known_answers(record)]
    assert {each.operation for each in answers} == {each.name for each in cipher.operations}
    for answer in answers:
        assert cipher.operation(answer.operation).model(**answer.inputs) == answer.outputs
