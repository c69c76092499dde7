"""What workers are told at first: Wallgrün et al. 2014, §2.2 and §3.3. One rule a line."""

TAG = """\
Towns, cities, counties, states and countries: Los Angeles, Jefferson County, NY, Italy
Buildings with a name: Eiffel Tower, Alcatraz
Areas with a name: Grand Canyon, Pacific Ocean, Hyde Park
Streets and highways: Atherton Street, I-70
Place names inside hashtags: #newyork"""

DO_NOT_TAG = """\
Businesses and teams: Starbucks, Texas Steak House, Baltimore Ravens
Organisations: Red Cross, Grand Canyon Historical Society
Place names that describe something else: U.S. dollar, Philadelphia cheesesteak"""

HARD_CASES = """\
Join the words of one name: “New York” is one place, not two.
Mark a place every time it appears, even when it is misspelled.
Mark a town and its state apart: “Hartford, CT” is two places.
Leave out vague words before a name: in “upper Manhattan”, mark only “Manhattan”.
Keep the word for the kind of place: “Lake Michigan”, “Ganges River”, “City of London”.
Skip places without a proper name, such as “the south shore”.
In a longer hashtag, mark only the place: “Serbia” and “Bosnia” in #PrayForSerbiaAndBosnia."""
