"""Who has which role in a project."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import Signal

from flawline.errors import UserError
from flawline.platform import audit
from flawline.platform.models import Membership, Project, User
from flawline.platform.projects import lock_project
from flawline.platform.roles import ALLOWED, Action, Role, roles_that_may

# Sent with `user`, inside the transaction, so that the apps above can free what that person held.
rights_changed = Signal()


def allowed_to(project: Project, user: User) -> frozenset[Action]:
    role = project.role_of(user) if user.is_active else None
    return ALLOWED[role] if role else frozenset()


def works_alone(project: Project, user: User) -> bool:
    """Nobody else labels here, and nobody else is needed to review."""
    others = project.memberships.filter(role__in=roles_that_may(Action.LABEL), user__is_active=True).exclude(user=user)
    return not others.exists() and Action.REVIEW in allowed_to(project, user)


def sole_owners() -> QuerySet[Membership]:
    """The memberships without which a project would have no owner who can log in."""
    owners = Membership.objects.filter(role=Role.OWNER, user__is_active=True)
    return owners.filter(~Exists(owners.filter(project=OuterRef("project")).exclude(pk=OuterRef("pk"))))


def find_member(project: Project, user: User) -> Membership:
    if member := project.memberships.filter(user=user).first():
        return member
    raise UserError(f"{user.username} is not a member of “{project.name}”.")


@transaction.atomic
def add_member(project: Project, user: User, role: str) -> Membership:
    lock_project(project)
    if not user.is_active:
        raise UserError(f"The account “{user.username}” is deactivated.")
    member, created = project.memberships.get_or_create(user=user, defaults={"role": role})
    if not created:
        raise UserError(f"{user.username} already is a member of “{project.name}”, as {member.role}.")
    audit.record(audit.Event.MEMBER_ADDED, user.username, project, after=role)
    return member


@transaction.atomic
def change_role(member: Membership, role: str) -> None:
    if role != Role.OWNER:
        _keep_an_owner(member)
    if Membership.objects.filter(pk=member.pk).exclude(role=role).update(role=role):
        audit.record(audit.Event.ROLE_CHANGED, member.user.username, member.project, before=member.role, after=role)
    member.role = role
    rights_changed.send(Membership, user=member.user)


@transaction.atomic
def remove_member(member: Membership) -> None:
    _keep_an_owner(member)
    member.delete()
    audit.record(audit.Event.MEMBER_REMOVED, member.user.username, member.project, before=member.role)
    rights_changed.send(Membership, user=member.user)


def _keep_an_owner(leaving: Membership) -> None:
    lock_project(leaving.project)
    if sole_owners().filter(pk=leaving.pk).exists():
        name, project = leaving.user.username, leaving.project.name
        raise UserError(f"{name} is the only owner of “{project}”. Make someone else an owner first.")
