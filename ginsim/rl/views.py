from ginsim.guests.views import ACTIONS, ROW, Views, answer_of, first_illegal, show

__all__ = ["ACTIONS", "ROW", "Views", "answer_of", "first_illegal", "show"]
