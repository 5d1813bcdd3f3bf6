package service

const NotDurable = notDurable
