"""How each provider spells each species."""

from typing import NamedTuple


class Species(NamedTuple):
    name: str
    latin: str = ""
    taxon: str = ""
    code: str = ""  # at KEGG and miRBase
    ensembl: str = ""  # how its gene ids start
    ncbi_group: str = ""
    gaf: str = ""
    msigdb: str = ""
    targetscan: str = ""
    omnipath: str = ""

    @property
    def or_human(self) -> "Species":
        """Whose resources to try for these genes."""
        return HUMAN if self == UNKNOWN else self

    @property
    def is_mammal(self) -> bool:
        return self.ncbi_group == _MAMMALS

    @property
    def is_vertebrate(self) -> bool:
        return self.ncbi_group in (_MAMMALS, _VERTEBRATES)


_MAMMALS, _VERTEBRATES = "Mammalia", "Non-mammalian_vertebrates"
HUMAN = Species("human", "Homo sapiens", "9606", "hsa", "ENSG0", _MAMMALS, "HUMAN-uniprot", "Hs", "vert", "9606")
MOUSE = Species("mouse", "Mus musculus", "10090", "mmu", "ENSMUSG", _MAMMALS, "MOUSE-mod", "Mm", "mmu", "10090")
UNKNOWN = Species("unknown")
# Of species that fit a list of ids equally well, the first is taken.
SPECIES = (
    HUMAN,
    MOUSE,
    Species("rat", "Rattus norvegicus", "10116", "rno", "ENSRNOG", _MAMMALS, "RAT-mod", omnipath="10116"),
    Species("zebrafish", "Danio rerio", "7955", "dre", "ENSDARG", _VERTEBRATES, "DANRE-mod"),
    Species("fly", "Drosophila melanogaster", "7227", "dme", "FBgn", "Invertebrates", "DROME-mod"),
    Species("worm", "Caenorhabditis elegans", "6239", "cel", "WBGene", "Invertebrates", "CAEEL-mod"),
    Species("yeast", "Saccharomyces cerevisiae", "559292", "sce", "", "Fungi", "YEAST-mod"),
    Species("fission-yeast", "Schizosaccharomyces pombe", "284812", "spo"),
    Species("pig", "Sus scrofa", "9823", "ssc", "ENSSSCG", _MAMMALS, "PIG-uniprot"),
    Species("cow", "Bos taurus", "9913", "bta", "ENSBTAG", _MAMMALS, "BOVIN-uniprot"),
    Species("chicken", "Gallus gallus", "9031", "gga", "ENSGALG", _VERTEBRATES, "CHICK-uniprot"),
    Species("dog", "Canis lupus familiaris", "9615", "cfa", "ENSCAFG", _MAMMALS),
    Species("macaque", "Macaca mulatta", "9544", "", "ENSMMUG", _MAMMALS),
    Species("chimpanzee", "Pan troglodytes", "9598", "ptr", "ENSPTRG", _MAMMALS),
    Species("horse", "Equus caballus", "9796", "", "ENSECAG", _MAMMALS),
    Species("cat", "Felis catus", "9685", "fca", "ENSFCAG", _MAMMALS),
    Species("frog", "Xenopus tropicalis", "8364", "xtr", "ENSXETG", _VERTEBRATES),
    Species("anole", "Anolis carolinensis", "28377", "", "ENSACAG", _VERTEBRATES),
    Species("opossum", "Monodelphis domestica", "13616", "mdo", "ENSMODG", _MAMMALS),
    Species("platypus", "Ornithorhynchus anatinus", "9258", "", "ENSOANG", _MAMMALS),
    Species("arabidopsis", "Arabidopsis thaliana", "3702", "ath", "", "Plants", "ARATH-mod"),
)


def species_named(name: str) -> Species:
    """By common or Latin name (also as in C. elegans), taxon or code. Any other name is a species without resources."""
    wanted = " ".join(name.replace("_", " ").replace(".", " ").casefold().split())
    for species in SPECIES:
        latin = species.latin.casefold()
        short = f"{latin[0]} {latin.split()[-1]}"
        spellings = {species.name, species.name.replace("-", " "), latin, latin.split()[0], short}
        if wanted in spellings | {species.taxon, species.code or latin}:
            return species
    return Species(name)
