package console

import (
	"fmt"

	"github.com/tingting/tingting/shared/staff"
)

func (c *Console) peopleRoutes() {
	c.route("GET /console/people", staff.Owner, c.people)
	c.route("POST /console/people", staff.Owner, c.addPerson)
	c.route("GET /console/people/{id}", staff.Owner, c.personPage)
	c.route("POST /console/people/{id}", staff.Owner, c.changePerson)
	c.route("POST /console/people/{id}/logout", staff.Owner, c.logOutPerson)
	c.route("POST /console/people/{id}/remove", staff.Owner, c.removePerson)

	c.route("GET /console/me", staff.Viewer, c.mePage)
	c.route("GET /console/me/state", staff.Viewer, meState)
	c.route("GET /console/me/telegram", staff.Viewer, c.openBot)
	c.route("POST /console/me/telegram/unlink", staff.Viewer, c.unlinkTelegram)
	c.route("POST /console/me/logout-others", staff.Viewer, c.logOutOthers)
}

// roleChoice is the template "roles": every role, and the one that is chosen.
type roleChoice struct {
	Roles  []staff.Role
	Chosen staff.Role
}

type peopleView struct {
	People []staff.Person
	Choice roleChoice
}

func (c *Console) people(v *visit) error {
	people, err := c.Staff.People(v.ctx)
	if err != nil {
		return err
	}
	view := peopleView{people, roleChoice{staff.Roles(), staff.Staff}}
	if v.posted.Has("role") {
		view.Choice.Chosen = staff.Role(v.posted.Get("role"))
	}
	return show(v, "people", view)
}

func (c *Console) addPerson(v *visit) error {
	person, err := c.Staff.Add(v.ctx, v.posted.Get("person_name"), staff.Role(v.posted.Get("role")))
	if err != nil {
		return v.again(blameName(err), c.people)
	}
	return v.donePerson(personPath(person), "person_added", person)
}

type personView struct {
	staff.Person
	Choice     roleChoice
	Invitation string
}

func (c *Console) personPage(v *visit) error {
	id, err := v.pathID()
	if err != nil {
		return err
	}
	person, err := c.Staff.Person(v.ctx, id)
	if err != nil {
		return err
	}
	if v.problem != nil && v.problem.Field == "" {
		v.posted = nil // a colleague's change is shown, and not what was typed over it
	}
	return show(v, "person", personView{person, roleChoice{staff.Roles(), person.Role}, v.invitationURL(person)})
}

// invitationURL is empty for whoever has the password, which is their way in.
func (v *visit) invitationURL(person staff.Person) string {
	if person.ByPassword {
		return ""
	}
	return v.origin() + InvitationPath(v.console.Staff.Invitation(person))
}

func (c *Console) changePerson(v *visit) error {
	id, err := v.pathID()
	if err != nil {
		return err
	}
	person, err := c.Staff.Change(v.ctx, id, v.seen("version"), v.posted.Get("person_name"), staff.Role(v.posted.Get("role")))
	if err != nil {
		return v.again(blameName(err), c.personPage)
	}
	if person.ID == v.who.ID && person.Role != staff.Owner {
		return v.donePerson("/console/me", "person_changed", person)
	}
	return v.donePerson(personPath(person), "person_changed", person)
}

func (c *Console) logOutPerson(v *visit) error {
	id, err := v.pathID()
	if err != nil {
		return err
	}
	person, err := c.Staff.LogOutEverywhere(v.ctx, id, v.login)
	if err != nil {
		return v.again(err, c.people)
	}
	return v.donePerson(personPath(person), "person_logged_out", person)
}

func (c *Console) removePerson(v *visit) error {
	id, err := v.pathID()
	if err != nil {
		return err
	}
	person, err := c.Staff.Remove(v.ctx, id)
	if err != nil {
		return v.again(err, c.people)
	}
	return v.donePerson("/console/people", "person_removed", person)
}

// donePerson confirms an act on a person, and logs who did it.
func (v *visit) donePerson(to, act string, person staff.Person) error {
	v.console.Log.InfoContext(v.ctx, "people changed", "act", act, "name", person.Name, "role", person.Role, "by", v.who.Name)
	return v.done(to, act, person.Name)
}

func personPath(person staff.Person) string { return fmt.Sprint("/console/people/", person.ID) }

func blameName(err error) error {
	for _, code := range []string{"name_taken", "name_in_history", "invalid_person_name", "mixed_person_name"} {
		err = blame(err, code, "person_name")
	}
	return err
}
