package staff

import (
	"context"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
)

var (
	errPasswordOwner = fault.Conflict("password_owner", "whoever has the password is always an owner; change TINGTING_ADMIN_PASSWORD to shut them out")
	errChanged       = fault.Conflict("person_changed", "this person's name or role was changed meanwhile")
)

// People returns everybody, oldest first.
func (r *Roster) People(ctx context.Context) ([]Person, error) {
	people, err := afterNotice(ctx, r, store.Rows[Person](`SELECT `+personColumns+` FROM tingting.people p ORDER BY id`))
	for i := range people {
		people[i] = r.named(people[i])
	}
	return people, err
}

// Person returns one person.
func (r *Roster) Person(ctx context.Context, id int64) (Person, error) {
	return r.one(ctx, errUnknownPerson, `SELECT `+personColumns+` FROM tingting.people p WHERE id = $1`, id)
}

// Add makes a person, who comes in by their Invitation.
func (r *Roster) Add(ctx context.Context, name string, role Role) (Person, error) {
	if err := role.check(); err != nil {
		return Person{}, err
	}
	name, err := r.freeName(ctx, 0, name)
	if err != nil {
		return Person{}, err
	}
	return r.one(ctx, errUnknownPerson, `
		INSERT INTO tingting.people AS p (name, name_key, role) VALUES ($1, $2, $3)
		RETURNING `+personColumns, name, strings.ToLower(name), role)
}

// Change sets a person's name and role, unless they have moved on from version. It holds from their next request.
func (r *Roster) Change(ctx context.Context, id int64, version int, name string, role Role) (Person, error) {
	if err := role.check(); err != nil {
		return Person{}, err
	}
	person, err := r.Person(ctx, id)
	if err != nil {
		return Person{}, err
	}
	if plain.Line(name) == person.Name && role == person.Role {
		return person, nil
	}
	if person.ByPassword && role != Owner {
		return Person{}, errPasswordOwner
	}
	if name = plain.Line(name); name != person.Name {
		if name, err = r.freeName(ctx, id, name); err != nil {
			return Person{}, err
		}
	}
	return r.one(ctx, errChanged, `
		UPDATE tingting.people p SET name = $3, name_key = $4, role = $5, version = version + 1,
		    earlier_names = array_remove(earlier_names, name) || name
		WHERE id = $1 AND version = $2
		RETURNING `+personColumns, id, version, name, strings.ToLower(name), role)
}

// Remove ends a person's logins, links and Telegram account. The audit log keeps their name.
func (r *Roster) Remove(ctx context.Context, id int64) (Person, error) {
	person, err := r.Person(ctx, id)
	if err != nil {
		return Person{}, err
	}
	if person.ByPassword {
		return Person{}, errPasswordOwner
	}
	_, err = r.db.Exec(ctx, `DELETE FROM tingting.people WHERE id = $1`, id)
	return person, err
}
