"""Where a report answers each item of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378)."""

from core.blocks import Table
from core.model import ExternalValidation, TrainedModel
from core.report.choices import eligibility, outcome_definition
from core.report.model_page import question

GAP = "[Authors to complete: {}]"

# item, topic, what the software can say, what only the authors know
ITEMS = (
    ("1", "Title", "A model to predict: {question}.", "the title"),
    ("2", "Abstract", "Figures are in Model facts.", "the abstract"),
    ("3a", "Context", "", "the clinical need, and existing models"),
    ("3b", "Intended use", "{use}", "the users and the place in care"),
    ("3c", "Inequalities", "", "known differences between social groups"),
    ("4", "Objectives", "Development and validation of a prognostic model.", ""),
    ("5a", "Data source", "", "where the data came from, and whom they represent"),
    ("5b", "Dates", "", "the dates of accrual and follow-up"),
    ("6a", "Setting", "", "the setting and its centres"),
    ("6b", "Eligibility", "{eligibility}", "how patients came to be in the file"),
    ("6c", "Treatments", "", "treatments given, and how they were handled"),
    ("7", "Preparation", "Details lists the checks and the columns left out.", "earlier cleaning"),
    ("8a", "Outcome", "{outcome}", "how it was ascertained"),
    ("8b, 8c", "Outcome assessors", "", "who judged the outcome, and any blinding"),
    ("9a", "Choice of predictors", "See Details.", "why these candidates"),
    ("9b, 9c", "Predictors", "Details gives units and ranges.", "how, when and by whom measured"),
    ("10", "Sample size", "{size}", "how the size came about"),
    ("11", "Missing data", "See Methods, and Missing data in Cohort.", "why values were missing"),
    ("12a", "Use of the data", "Validated by {design}.", ""),
    ("12b, 12c", "Model building", "See Methods, and the tuned settings in Details.", ""),
    ("12d, 23b", "Clusters", "{clusters}", ""),
    ("12e", "Measures", "See Methods and Performance.", ""),
    ("12f, 24", "Updating", "Any recalibration is a separate model, described in its Methods.", ""),
    ("12g", "Predictions", "Calculated by the stored model, unchanged.", ""),
    ("13", "Class imbalance", "No resampling or weighting by outcome was used.", ""),
    ("14", "Fairness", "Performance is given by subgroup; nothing was adjusted.", "other steps"),
    ("15", "Output", "A risk from 0 to 100% at each horizon.", ""),
    ("16, 20c", "Evaluation data", "{external}", "differences in setting and definitions"),
    ("17", "Ethics", "", "approval and consent"),
    ("18a, 18b", "Funding and interests", "", "funders, their role, and conflicts"),
    ("18c, 18d", "Protocol and registration", "", "where they can be found"),
    ("18e", "Data sharing", "", "whether and how the data are available"),
    ("18f", "Code sharing", "Prognoscope is free software; Details has every setting.", ""),
    ("19", "Public involvement", "", "how patients were involved"),
    ("20a, 20b", "Participants", "See Cohort.", ""),
    ("21", "Numbers analysed", "{numbers}", ""),
    ("22", "The model", "It is kept in Prognoscope's store.", "how others can obtain it"),
    ("23a", "Performance", "See Performance.", ""),
    ("25", "Interpretation", "", "what the results mean beside other work"),
    ("26", "Limitations", "Details lists the cautions raised.", "bias and generalisability"),
    (
        "27a",
        "Poor input",
        "An unknown value is estimated and named; an implausible one is refused.",
        "",
    ),
    ("27b", "Users", "A clinician types the values into a form.", "any training needed"),
    ("27c", "Next steps", "", "further research"),
)


def tripod_table(model: TrainedModel, validations: tuple[ExternalValidation, ...]) -> Table:
    setup, flow, validation = model.setup, model.flow, model.validation
    needed = (
        f" Riley's criteria ask for {model.patients_needed:,}." if model.patients_needed else ""
    )
    by_site = setup.design.kind == "by-site"
    known = {
        "question": question(model),
        "use": " ".join(
            f"{each.rstrip('.')}." for each in (setup.population, setup.moment.capitalize()) if each
        ),
        "eligibility": eligibility(setup),
        "outcome": outcome_definition(setup),
        "size": f"{flow.patients:,} patients.{needed}",
        "design": validation.description,
        "clusters": "Performance is given for each site." if by_site else "Not examined.",
        "external": "Each validation gives its case mix."
        if validations
        else "No external validation yet.",
        "numbers": f"{flow.patients:,} patients with {flow.events:,} events, of whom "
        f"{validation.patients:,} with {validation.events:,} events were scored unseen.",
    }
    return Table(
        "TRIPOD+AI checklist",
        "Each item of the reporting guideline, with what only the authors know in square brackets.",
        ("Item", "Topic", "Report"),
        tuple(
            (item, topic, f"{said.format_map(known)} {GAP.format(gap) if gap else ''}".strip())
            for item, topic, said, gap in ITEMS
        ),
    )
