"""Derive a diabetes case-comparator table of graded questionnaire items from NHANES 2017-2018."""

from pathlib import Path

import numpy as np
import pandas as pd
from sources import NHANES, age_group, write_table

SURVEY = "nhanes/combined_data/2017-2018/NHANES_data_2017-2018.tsv"

# Items that the source already codes with 0 for absent and higher numbers for more severe.
DEPRESSION_SCREEN = {
    "little_interest": "HaveLittleInterestInDoingThings",
    "low_mood": "FeelingDownDepressedOrHopeless",
    "disturbed_sleep": "TroubleSleepingOrSleepingTooMuch",
    "fatigue": "FeelingTiredOrHavingLittleEnergy",
    "appetite_change": "PoorAppetiteOrOvereating",
    "low_self_worth": "FeelingBadAboutYourself",
    "poor_concentration": "TroubleConcentratingOnThings",
    "slow_or_restless": "MovingOrSpeakingSlowlyOrTooFast",
    "thoughts_of_death": "ThoughtYouWouldBeBetterOffDead",
}
ALREADY_CODED = DEPRESSION_SCREEN | {
    "feels_anxious": "HowOftenDoYouFeelWorriedOrAnxious",
    "feels_depressed": "HowOftenDoYouFeelDepressed",
    "anxiety_medication": "TakeMedicationForTheseFeelings",
    "depression_medication": "TakeMedicationForDepression",
    "difficulty_hearing": "HaveSeriousDifficultyHearing",
    "difficulty_seeing": "HaveSeriousDifficultySeeing",
    "difficulty_concentrating": "HaveSeriousDifficultyConcentrating",
    "difficulty_walking": "HaveSeriousDifficultyWalking",
    "difficulty_dressing": "HaveDifficultyDressingOrBathing",
    "difficulty_with_errands": "HaveDifficultyDoingErrandsAlone",
    "memory_problems": "ExperienceConfusionmemoryProblems",
    "arthritis": "DoctorEverSaidYouHadArthritis",
    "past_stroke": "EverToldYouHadAStroke",
    "past_cancer": "EverToldYouHadCancerOrMalignancy",
    "ever_smoked": "SmokedAtLeast100CigarettesInLife",
    "recent_tobacco": "UsedAnyTobaccoProductLast5Days",
    "sleep_complaint": "EverToldDoctorHadTroubleSleeping",
}
# Activities are reversed, so that 1 marks the complaint here too.
REVERSED = {
    "no_vigorous_work": "VigorousWorkActivity",
    "no_moderate_work": "ModerateWorkActivity",
    "no_walking_or_cycling": "WalkOrBicycle",
    "no_vigorous_exercise": "VigorousRecreationalActivities",
    "no_moderate_exercise": "ModerateRecreationalActivities",
}
# Worded answers are graded by their first word.
HEALTH = {"Excellent": 0, "Very": 0, "Good": 0, "Fair": 1, "Poor": 2}
SNORING = {"Never": 0, "Rarely": 1, "Occasionally": 2, "Frequently": 3}
SLEEPINESS = {"Never": 0, "Rarely": 1, "Sometimes": 2, "Often": 3, "Almost": 4}
INTERFERENCE = {"Not": 0, "Somewhat": 1, "Very": 2, "Extremely": 3}
MINUTES_A_DAY = 1440


def grade_words(answers: pd.Series, grades: dict[str, int]) -> pd.Series:
    return answers.str.extract(r"^(\w+)", expand=False).map(grades)


def grade_amount(amount: pd.Series, thresholds: list[float]) -> pd.Series:
    """Count the thresholds that each amount reaches."""
    return pd.cut(amount, [-np.inf, *thresholds, np.inf], right=False, labels=False)


def items(survey: pd.DataFrame) -> pd.DataFrame:
    coded = {name: survey[column] for name, column in ALREADY_CODED.items()}
    inactivity = {name: 1 - survey[column] for name, column in REVERSED.items()}
    # The survey does not ask how much these problems interfere when there are none.
    not_asked = (survey[list(DEPRESSION_SCREEN.values())] == 0).all(axis=1)
    interference = grade_words(survey["DifficultyTheseProblemsHaveCaused"], INTERFERENCE).mask(not_asked, 0)
    sleep = survey["SleepHoursWeekdaysOrWorkdays"]
    sitting = survey["MinutesSedentaryActivity"].where(lambda minutes: minutes <= MINUTES_A_DAY)  # 9999: unknown
    graded = {
        "mood_limits_daily_life": interference,
        "poor_general_health": grade_words(survey["GeneralHealthCondition"], HEALTH),
        "poor_diet": grade_words(survey["HowHealthyIsTheDiet"], HEALTH),
        "snoring": grade_words(survey["HowOftenDoYouSnore"], SNORING),
        "daytime_sleepiness": grade_words(survey["HowOftenFeelOverlySleepyDuringDay"], SLEEPINESS),
        "short_sleep": 3 - grade_amount(sleep, [5, 6, 7]),
        "long_sleep": grade_amount(sleep, [9.5, 10.5]),
        "long_sitting": grade_amount(sitting / 60, [8, 10, 12]),
    }
    return pd.DataFrame(coded | graded | inactivity)


def condition(survey: pd.DataFrame) -> pd.Series:
    """Name each person's group: the first that applies, or missing if none does."""
    told = survey["DoctorToldYouHaveDiabetes"]
    # Untested people stay in: dropping them from the comparators alone would let empty answers mark cases.
    no_diabetes = (told == "0") & ~(survey["Glycohemoglobin"] >= 6.5)
    systolic = survey.filter(like="SystolicBloodPres").mean(axis=1)
    diastolic = survey.filter(like="DiastolicBloodPres").mean(axis=1)
    groups = {
        "diabetes": told == "1",
        "heart attack": no_diabetes & (survey["EverToldYouHadHeartAttack"] == 1),
        "hypertension": no_diabetes & ((systolic >= 140) | (diastolic >= 90)),
        "asthma": no_diabetes & (survey["EverBeenToldYouHaveAsthma"] == 1),
    }
    return pd.DataFrame(groups).loc[lambda member: member.any(axis=1)].idxmax(axis=1).reindex(survey.index)


def main() -> None:
    survey = pd.read_csv(NHANES.read(SURVEY), sep="\t", low_memory=False)
    adults = survey[survey["AgeInYearsAtScreening"] >= 20]
    group = condition(adults)
    people = pd.DataFrame(
        {
            "person_id": adults["SEQN"],
            "diagnosis": np.where(group == "diabetes", "diabetes", "no diabetes"),
            "comparator": group,
            "sex": adults["Gender"].str.lower(),
            "age_group": age_group(adults["AgeInYearsAtScreening"]),
        }
    )
    write_table(people.join(items(adults))[group.notna()], Path(__file__).with_name("table.csv"))


if __name__ == "__main__":
    main()
